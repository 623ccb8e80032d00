"""No run in a copy reaches the user's files, with Landlock and without."""

import json
import signal

import pytest

from goalward.processes import landlock
from tests.assess.samples import IN_A_COPY, SAMPLES, UNITTEST, verify
from tests.support.waiting import until
from tests.support.workspaces import git, tree, virtual_environment, write

PYTHON, NODE = SAMPLES["unittest"], SAMPLES["node"]
needs_landlock = pytest.mark.skipif(not landlock.available(), reason="This system has no Landlock.")


@pytest.fixture(params=[pytest.param("confined", marks=needs_landlock), "not confined"])
def shop(empty, request):
    """A project whose user has a home of its own, with a folder `build` in it."""
    write(empty.root / "user", {"build/thesis.pdf": "mine"})
    empty.env["HOME"] = str(empty.root / "user")
    if request.param == "not confined":
        patch = "from goalward.processes import landlock\nlandlock.available = lambda: False\n"
        write(empty.root / "old-kernel", {"sitecustomize.py": patch})
        empty.env["PYTHONPATH"] = str(empty.root / "old-kernel")
    return empty


@pytest.mark.parametrize("inside", ["", "packages/ship/"])
def test_a_script_that_asks_git_for_the_top_finds_the_copy(shop, inside):
    script = f"cd $(git rev-parse --show-toplevel); rm -rf build; cat NOTICE && cd ./{inside} && {UNITTEST}\n"
    files = {inside + path: text for path, text in (PYTHON.files() | {"check.sh": script}).items()}
    PYTHON.start(shop.folder, files | {"NOTICE": ""})
    write(shop.folder / inside, PYTHON.real_fix())

    done = shop.shell(
        "verify", "--base", "HEAD", "--json", "--check", "sh check.sh", cwd=shop.folder / inside
    )

    assert done.status["proof"] == "proven"
    assert (shop.root / "user/build/thesis.pdf").exists()


def test_git_in_the_copy_knows_the_tags_and_cannot_change_the_repository(shop):
    PYTHON.start(shop.folder)
    git(shop.folder, "tag", "v1")
    write(shop.folder, PYTHON.real_fix())
    meddle = "git tag other; git add -A; git commit -qm copy; git push --all; git config user.name x"
    before = tree(shop.folder, skip="")

    done = verify(
        shop, "--check", f"git describe --tags && {{ ! {IN_A_COPY} || {{ {meddle}; }}; {UNITTEST}; }}"
    )

    assert done.status["proof"] == "proven" and tree(shop.folder, skip="") == before


@pytest.mark.parametrize("place", [".prisma/client", "@shop/client", "client"])
def test_a_check_may_generate_into_its_packages(shop, place):
    def generating(files):
        tests = files["test/ship.test.js"].replace("../src/ship", f"../node_modules/{place}")
        build = f"cp src/ship.js node_modules/{place}/index.js && node --test"
        return files | {"test/ship.test.js": tests, "package.json": json.dumps({"scripts": {"test": build}})}

    NODE.start(shop.folder, generating(NODE.files()))
    fixed = generating(NODE.real_fix())
    write(shop.folder, fixed | {f"node_modules/{place}/index.js": ""})

    assert verify(shop, "--check", "npm test").status["proof"] == "proven"
    assert shop.read(f"node_modules/{place}/index.js") == fixed["src/ship.js"]


def test_a_link_to_output_elsewhere_leads_to_a_copy_of_it(shop):
    PYTHON.start(shop.folder, PYTHON.files() | {".gitignore": "out\n"})
    write(shop.root / "disk", {"built.py": ""})
    (shop.folder / "out").symlink_to(shop.root / "disk")
    write(shop.folder, PYTHON.real_fix())

    assert verify(shop, "--check", f"cp ship.py out/built.py && {UNITTEST}").status["proof"] == "proven"
    assert (shop.root / "disk/built.py").read_text() == shop.read("ship.py")


def test_an_activated_environment_is_the_copys_own(shop):
    PYTHON.start(shop.folder, PYTHON.files() | {".gitignore": ".venv\n"})
    virtual_environment(shop.folder, {"stamp.py": ""})
    stamp = "import shutil, stamp; shutil.copy('ship.py', stamp.__file__)"
    shop.write(".venv/bin/stamp", f"#!{shop.folder}/.venv/bin/python -B\n{stamp}\n").chmod(0o755)
    shop.env["PATH"] = f"{shop.folder}/.venv/bin:{shop.env['PATH']}"
    write(shop.folder, PYTHON.real_fix())
    log = shop.root / "log"

    done = verify(
        shop, "--check", f"stamp && cat {shop.folder.parent}/*/.venv/lib/*/*/stamp.py >> {log}; {UNITTEST}"
    )

    assert done.status["proof"] == "proven"
    assert set(log.read_text().split("# \n")[1:]) == {shop.read("ship.py").removeprefix("# \n")}


@needs_landlock
@pytest.mark.parametrize("harm", ["rm -r ~/build", "echo x > ~/build/thesis.pdf", "rm $(cat where)/ship.py"])
def test_a_confined_run_cannot_write_to_a_full_path(empty, harm):
    write(empty.root / "user", {"build/thesis.pdf": "mine"})
    empty.env["HOME"] = str(empty.root / "user")
    PYTHON.start(empty.folder, PYTHON.files() | {"where": str(empty.folder)})
    write(empty.folder, PYTHON.real_fix())
    before = tree(empty.folder), tree(empty.root / "user")

    assert (
        verify(empty, "--check", f"if {IN_A_COPY}; then {harm}; fi; {UNITTEST}").status["proof"] == "proven"
    )
    assert (tree(empty.folder), tree(empty.root / "user")) == before


@pytest.mark.parametrize("then", [("verify", "--base", "HEAD", "--static"), ("run", "Tidy up")])
def test_the_copy_of_a_killed_run_is_swept(empty, then):
    PYTHON.start(empty.folder, PYTHON.files() | {".gitignore": ".env\n"})
    write(empty.folder, PYTHON.real_fix() | {".env": "KEY=1"})
    scratch = empty.root / "tmp"
    scratch.mkdir()
    empty.env["TMPDIR"] = str(scratch)
    kill = f"if {IN_A_COPY}; then kill -9 $PPID; fi"

    assert verify(empty, "--check", kill).code == -signal.SIGKILL
    assert list(scratch.rglob(".env"))
    empty.shell(*then)
    until(lambda: not list(scratch.glob("goalward-copy-*")))


@pytest.mark.parametrize(
    "step",
    [
        "chmod 444 node_modules/tool/run",
        "cp ship.py node_modules/tool/run 2>/dev/null; cp node_modules/tool/run built.py",
    ],
)
def test_a_change_to_a_package_that_draws_no_error_stays_in_the_copy(shop, step):
    def built(files):
        return files | {"test_ship.py": files["test_ship.py"].replace("from ship", "from built")}

    PYTHON.start(shop.folder, built(PYTHON.files()) | {".gitignore": "node_modules\nbuilt.py\n"})
    fixed = built(PYTHON.real_fix())
    write(shop.folder, fixed | {"node_modules/tool/run": fixed["ship.py"]})
    before = tree(shop.folder / "node_modules")

    check = f"cp ship.py built.py; if {IN_A_COPY}; then {step}; fi; {UNITTEST}"

    assert verify(shop, "--check", check).status["proof"] == "proven"
    assert tree(shop.folder / "node_modules") == before
