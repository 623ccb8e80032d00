"""Running tests on other trees: the runners that need only Python and Node, and the traps."""

import json

import pytest

from tests.assess.samples import IN_A_COPY, SAMPLES, UNITTEST, tells_fixes_apart, verify
from tests.support.workspaces import tree, virtual_environment, write

PYTHON = SAMPLES["unittest"]


def proof_of(project, check):
    status = verify(project, "--check", check).status
    return status["proof"], " ".join(status["proof_facts"])


@pytest.mark.parametrize("runner", ["pytest", "unittest", "node", "node spec"])
def test_a_real_fix_is_told_from_a_fake_one(empty, runner):
    SAMPLES[runner].start(empty.folder)
    tells_fixes_apart(empty, SAMPLES[runner])


def in_src(files):
    return {"src/" * (path == "ship.py") + path: text for path, text in files.items()} | {
        ".gitignore": ".venv\n"
    }


@pytest.mark.parametrize(
    "python", [".venv/bin/python", "{folder}/.venv/bin/python", "cd {folder} && .venv/bin/python"]
)
def test_an_editable_install_leads_into_the_copy(empty, python):
    PYTHON.start(empty.folder, in_src(PYTHON.files()))
    virtual_environment(empty.folder, {"ship.pth": f"{empty.folder}/src\n"})
    write(empty.folder, in_src(PYTHON.real_fix()))
    before = tree(empty.folder)
    assert proof_of(empty, python.format(folder=empty.folder) + " -B -m unittest")[0] == "proven"
    assert tree(empty.folder) == before


def test_a_check_that_reads_other_source_shows_nothing(empty):
    PYTHON.start(empty.folder, in_src(PYTHON.files()))
    virtual_environment(empty.folder, {"ship.py": PYTHON.real_fix()["ship.py"]})
    write(empty.folder, in_src(PYTHON.real_fix()))
    proof, facts = proof_of(empty, ".venv/bin/python -B -m unittest")
    assert proof == "checked" and "fail without the work: the check still passes" in facts


def test_a_check_may_set_its_own_python_path(empty):
    PYTHON.start(empty.folder, in_src(PYTHON.files()) | {"run.sh": f"PYTHONPATH=src {UNITTEST}\n"})
    write(empty.folder, in_src(PYTHON.real_fix()))
    for check in (f"PYTHONPATH=src {UNITTEST}", "sh run.sh"):
        proof, facts = proof_of(empty, check)
        assert proof == "proven" and facts.startswith("1 new test fails before and passes after: test_heavy.")


def test_a_workspace_link_in_node_modules_leads_into_the_copy(empty):
    def linked(files):
        tests = files.pop("test/ship.test.js").replace("../src/ship", "@shop/ship/ship")
        return files | {"test/ship.test.js": tests}

    node = SAMPLES["node"]
    node.start(empty.folder, linked(node.files()))
    (empty.folder / "node_modules/@shop").mkdir(parents=True)
    (empty.folder / "node_modules/@shop/ship").symlink_to(empty.folder / "src")
    write(empty.folder, linked(node.real_fix()))
    assert proof_of(empty, "node --test")[0] == "proven"


def test_a_package_of_a_monorepo_finds_what_is_installed_above_it(empty):
    def needing(files):
        return files | {"src/ship.js": 'require("@shop/tax");\n' + files["src/ship.js"]}

    node, package = SAMPLES["node"], empty.folder / "packages/ship"
    write(package, needing(node.files()))
    node.start(empty.folder, {".gitignore": "node_modules\n", "node_modules/@shop/tax/index.js": ""})
    write(package, needing(node.real_fix()))
    ran = empty.shell("verify", "--base", "HEAD", "--check", "node --test", "--json", cwd=package)
    assert ran.status["proof"] == "proven"


def test_a_source_whose_name_begins_like_a_test_is_source(empty):
    def renamed(files):
        tests = files["test_ship.py"].replace("ship", "testimonials")
        return {"testimonials.py": files["ship.py"], "test_ship.py": tests}

    PYTHON.start(empty.folder, renamed(PYTHON.files()))
    write(empty.folder, renamed(PYTHON.real_fix()))
    assert proof_of(empty, UNITTEST)[0] == "proven"


def test_a_file_that_unittest_collects_is_guarded_without_an_underscore(empty):
    PYTHON.start(empty.folder, {"testnetwork.py": PYTHON.files()["test_ship.py"]})
    write(empty.folder, {"testnetwork.py": None})
    assert verify(empty, "--static").code == 5


def test_what_a_check_writes_stays_in_the_copy(empty):
    PYTHON.start(empty.folder, PYTHON.files() | {".gitignore": "logs\nnode_modules\n.env\n"})
    write(empty.folder, PYTHON.real_fix() | {"logs/runs": "", "node_modules/runs": "", ".env": "A=1"})
    check = f"test -f .env && echo ran | tee -a logs/runs node_modules/runs && {UNITTEST}"
    assert proof_of(empty, check)[0] == "proven"
    assert empty.read("logs/runs") == empty.read("node_modules/runs") == "ran\n"


@pytest.mark.parametrize(
    "mess",
    [
        "mkdir -p made/deep; touch made/deep/file data/new",
        "echo more >> data/kept",
        "rm -r data",
        "chmod +x data/kept",
        "rm ship.py; ln -s {folder}/ship.py ship.py",
        "rm -r data; ln -s {folder}/data data",
    ],
)
def test_no_run_meets_what_an_earlier_one_left(empty, mess):
    PYTHON.start(empty.folder, PYTHON.files() | {"data/kept": "kept"})
    write(empty.folder, PYTHON.repriced())
    log, before = empty.root / "log", tree(empty.folder)
    log.touch()
    look = f"echo $(find * -type l; find * -type f -perm -u+x; find data made; cat data/kept) >> {log}"
    script = empty.root / "check.sh"
    script.write_text(
        f"{IN_A_COPY} && {look}\n{UNITTEST}; code=$?\n"
        f"{IN_A_COPY} && {{ {mess.format(folder=empty.folder)}; }}\nexit $code\n"
    )
    verify(empty, "--check", f"sh {script}")
    assert log.read_text().splitlines() == ["data data/kept kept"] * 6
    assert tree(empty.folder) == before


def test_a_check_that_installs_is_not_run_elsewhere(empty):
    PYTHON.start(empty.folder, PYTHON.files() | {"check.sh": f"false && uv sync\n{UNITTEST}\n"})
    write(empty.folder, PYTHON.real_fix())
    proof, facts = proof_of(empty, "sh check.sh")
    assert proof == "checked" and "the check runs `uv sync`" in facts


def test_a_check_that_fails_in_any_copy_proves_nothing(empty):
    PYTHON.start(empty.folder)
    write(empty.folder, PYTHON.repriced())
    proof, facts = proof_of(empty, f"! {IN_A_COPY} && {UNITTEST}")
    assert proof == "checked" and "fails in a copy of the workspace as it is now" in facts
    assert "could not run the old tests on the new source" in facts


def test_a_run_ends_at_the_time_limit(empty):
    empty.configure(check_timeout="8s")
    PYTHON.start(empty.folder, PYTHON.files() | {"ship.py": "import time\ntime.sleep(600)\n"})
    write(
        empty.folder,
        PYTHON.real_fix() | {"test_ship.py": PYTHON.files()["test_ship.py"], "test_more.py": "pass\n"},
    )
    proof, facts = proof_of(empty, UNITTEST)
    assert proof == "checked" and "ran out of time" in facts


def test_a_check_that_had_no_tests_at_the_start_proves_no_fake_fix(empty):
    node = SAMPLES["node"]
    node.start(empty.folder, {"src/ship.js": node.files()["src/ship.js"], "package.json": json.dumps({})})
    write(empty.folder, node.fake_fix())
    assert proof_of(empty, "npm test")[0] == "checked"


def test_an_unknown_runner_is_said_to_be_one(empty):
    PYTHON.start(empty.folder, {"fee.sh": "echo 6\n", "tests/a.sh": "true\n"})
    write(empty.folder, {"fee.sh": "echo 12\n", "tests/b.sh": "test $(sh fee.sh) = 12\n"})
    proof, facts = proof_of(empty, "cat tests/*.sh | sh -e")
    assert proof == "proven" and "cannot name this runner's tests" in facts
