"""A check runs the source as it is, though Python's cache cannot tell two quick edits of one length apart."""

import importlib.util
import os
import py_compile
import sys
from pathlib import Path

import pytest

from tests.assess.samples import verify
from tests.support import scripted_agent as do
from tests.support.project import BROKEN, FIXED
from tests.support.workspaces import Run, let_the_clock_tick, write

CHECK = f"{sys.executable} -E -S -m unittest"  # -E, so that no variable turns the cache off
SAME_SECOND = "touch -t 202001010000 calc.py"


def edit(sign):
    return f"sed -i 's/a . b/a {sign} b/' calc.py; {SAME_SECOND}"


def compiled(source):
    cache = importlib.util.cache_from_source(source)
    py_compile.compile(source, cache, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    return Path(cache)


def rewrite_in_the_same_second(source, text):
    written = source.stat().st_mtime_ns
    source.write_text(text)
    os.utime(source, ns=(written, written))


async def test_a_fix_in_the_same_second_as_the_last_edit_passes(project, loop):
    project.agent.play(do.shell(edit("*")), do.shell(edit("+")))
    status = await loop.run(f"Fix add()\ncheck: {CHECK}")
    assert (status["status"], len(loop.turns)) == ("done", 2)


@pytest.mark.parametrize("sign", ["*", "-"], ids=["to new code", "back to how it was"])
async def test_code_that_broke_after_the_agent_ran_its_tests_fails(project, loop, sign):
    project.agent.play(do.shell(f"{edit('+')}; {CHECK}; {edit(sign)}"))
    status = await loop.run(f"Fix add() --max-turns 1\ncheck: {CHECK}")
    assert [check.outcome for check in loop.turns[0].checks] == ["failed"] and status["status"] != "done"


async def test_bytecode_that_was_stale_before_the_goal_does_not_end_it(project, loop):
    compiled(source := project.write("calc.py", FIXED))
    rewrite_in_the_same_second(source, BROKEN)
    project.agent.play(do.write("other.txt", "Not a fix\n"))
    status = await loop.run(f"Fix add() --max-turns 1\ncheck: {CHECK}")
    assert [check.outcome for check in loop.turns[0].checks] == ["failed"] and status["status"] != "done"


@pytest.mark.parametrize("sign", ["*", "-"], ids=["to new code", "back to how it was"])
def test_verify_runs_the_source_as_it_is(project, sign):
    project.commit_all()
    compiled(source := project.write("calc.py", FIXED))
    rewrite_in_the_same_second(source, BROKEN.replace("-", sign))
    assert verify(project, "--check", CHECK).code == 1


def test_only_bytecode_that_would_mislead_is_deleted(tmp_path):
    names = ["quick", "quick.too", "longer", "compiled_since", "untouched"]
    write(tmp_path / "work", {f"src/{name}.py": BROKEN for name in names})
    sources = {name: tmp_path / "work" / "src" / f"{name}.py" for name in names}
    caches = {name: compiled(source) for name, source in sources.items()}
    caches["of pytest"] = caches["quick"].with_name("quick.cpython-311-pytest-9.2.0.pyc")
    caches["of pytest"].write_bytes(caches["quick"].read_bytes())
    run = Run(tmp_path / "work", tmp_path / "state")
    with run.attempt():
        rewrite_in_the_same_second(sources["quick"], FIXED)
        rewrite_in_the_same_second(sources["longer"], f"{FIXED}\n")
        rewrite_in_the_same_second(sources["compiled_since"], FIXED)
        let_the_clock_tick(tmp_path)
        compiled(sources["compiled_since"])
    assert [name for name, cache in caches.items() if not cache.exists()] == ["quick", "of pytest"]
