"""Help while a goal file is typed."""

import random

import pytest
from lsprotocol import types

from tests.lsp.project import GOAL

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def tree(project):
    for name in ("services/auth/login.py", "services/auth/keys.py", "services/mail.py", ".hidden"):
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (project.folder / name).touch()


@pytest.mark.parametrize(
    ("code", "typed", "fix", "fixed"),
    [
        ("misspelt-field", "Go\nconstriants: none\n", "Change", "Go\nconstraints: none\n"),
        ("near-miss-flag", "Иди 😀 --max-turn 3\n", "Change", "Иди 😀 --max-turns 3\n"),
        ("bad-limit", "走 😀 --max-time soon\n", "Change", "走 😀 --max-time 45m\n"),
        ("no-match", "Go\nscope: app.py, !servces/auht\n", "Change", "Go\nscope: app.py, !services/auth\n"),
        ("not-enforced", "Go\nscope: only services/auth please\n", "Change", "Go\nscope: services/auth\n"),
        ("bad-target", "Go\nmeasure: ./b\ntarget: 50\n", "Change", "Go\nmeasure: ./b\ntarget: <= 50\n"),
        ("no-measure", "Go\nmeasure: bench\ntarget: -5%\n", "Change", "Go\nmeasure: `bench`\ntarget: -5%\n"),
        ("no-check", "Go\nverify: pytest passes", "Add", "Go\nverify: pytest passes\ncheck: pytest\n"),
    ],
    ids=lambda value: value.partition("\n")[0][:14],
)
async def test_a_mistake_is_marked_and_its_quick_fix_clears_it(
    window, project, tree, code, typed, fix, fixed
):
    file = window.open(project.goal_file, "")
    window.edit(file, types.Range(types.Position(0, 0), types.Position(0, 0)), typed)
    (mistake,) = await window.diagnosed(file, code)
    await window.act(file, fix, mistake.range.start.line)
    assert window.buffers[file] == fixed
    await window.cleared(file, code)


async def test_ranges_and_edits_hold_after_wide_characters(window, project, kind):
    file = window.open(project.goal_file, "\ufeffПочини 例 😀\u2028\f x --max-turn 3\r\ncheck: true\r\n")
    (mistake,) = await window.diagnosed(file, "near-miss-flag")
    assert window.text_in(file, mistake.range).startswith("--max-turn")
    after_emoji = window.position_after(file, "😀")
    window.edit(file, types.Range(after_emoji, after_emoji), "🎯 --tokens много")
    (added,) = await window.diagnosed(file, "bad-limit")
    assert "много" in window.text_in(file, added.range)
    window.shut(file)
    await window.cleared(file)


async def test_a_client_without_literals_gets_only_commands(window, project, kind):
    file = window.open(project.goal_file, "Go\nconstriants: none\n")
    await window.diagnosed(file, "misspelt-field")
    shapes = {type(action) for action in await window.actions(file, line=1)}
    assert shapes == {types.Command if kind == "bare" else types.CodeAction}


async def test_a_path_that_comes_to_exist_is_no_longer_a_mistake(window, project):
    file = window.open(project.goal_file, "Go\nboundaries: docs/*.md\n")
    await window.diagnosed(file, "no-match")
    window.save(window.open(project.folder / "docs" / "new.md", "New"))
    await window.cleared(file, "no-match")

    window.retype(file, "Go\nboundaries: notes.txt\n")
    await window.diagnosed(file, "not-enforced")
    window.save(window.open(project.folder / "notes.txt", "New"))
    await window.cleared(file, "not-enforced")


async def test_fields_limits_and_paths_are_completed(window, project, tree, kind):
    text = "Почини 😀 --max-t\n- sto\nboundaries: 😀/, !services/a\n\nscope:\n- \nsee ../\n"
    file = window.open(project.goal_file, text)
    assert list(await window.complete(file, "--max-t")) == ["--max-turns", "--max-time"]
    assert list(await window.complete(file, "Поч")) == []
    (field,) = (await window.complete(file, "- sto")).values()
    assert (window.text_in(file, field.text_edit.range), field.text_edit.new_text) == ("sto", "stop when: ")
    (path,) = (await window.complete(file, "services/a")).values()
    assert (window.text_in(file, path.text_edit.range), path.text_edit.new_text) == ("a", "auth/")
    listed = await window.complete(file, "scope:\n- ")
    assert {"services/", "app.py"} < set(listed)
    assert ".hidden" not in listed
    assert list(await window.complete(file, "see ../")) == []
    assert await window.complete(window.open(project.app), "title") is None


async def test_hover_tells_what_a_field_does_and_a_boundary_matches(window, project, tree, kind):
    file = window.open(
        project.goal_file, "Go --tokens 5k\nverify: x\nscope: services/**/*.py, !services/auth\n"
    )
    assert "never run" in (await window.hover(file, "ver")).contents.value
    assert "tokens" in (await window.hover(file, "--tok")).contents.value
    assert await window.hover(file, "G") is None
    allowed = (await window.hover(file, "scope: serv")).contents
    assert allowed.kind == (types.MarkupKind.PlainText if kind == "bare" else types.MarkupKind.Markdown)
    assert "matches 3 files" in allowed.value
    excluded = (await window.hover(file, "!serv")).contents.value
    assert "must not edit" in excluded
    assert "services/auth/keys.py" in excluded
    assert "mail.py" not in excluded


async def test_a_huge_goal_file_gets_one_message(window, project):
    file = window.open(project.goal_file, "check: touch ran\nconstriants: x\n" * 100_000)
    await window.diagnosed(file, "too-large")
    assert len(window.diagnostics(file)) == 1
    assert await window.lenses(file) == []
    assert await window.hover(file, "che") is None


async def test_a_half_typed_goal_file_breaks_nothing_and_runs_nothing(window, project):
    pieces = [
        *GOAL.split(" "),
        "\n",
        "\r\n",
        "```",
        "<!--",
        "scope: ",
        "!",
        "*",
        "[",
        "\\",
        "/",
        "😀",
        "--tokens",
    ]
    pieces += ["check: touch ran\n", "../", "{a,b}", "\0", "## ", "x" * 300]
    chance = random.Random(6)
    file = window.open(project.goal_file, "")
    for _ in range(40):
        window.shut(file)
        window.open(file, "".join(chance.choices(pieces, k=chance.randrange(15))) + "¶")
        await window.actions(file)
        await window.complete(file, "¶")
        await window.hover(file, "¶")
    assert (await window.command("status"))["status"] == "none"
    assert not (project.folder / "ran").exists()
    assert project.agent.pids == []


async def test_a_measure_and_its_target_are_completed_and_explained(window, project, tree, kind):
    file = window.open(project.goal_file, "Go --mea\nmeasure: ./services/a\ntarget: <\n- tar\n")
    assert list(await window.complete(file, "--mea")) == ["--measure"]
    assert list(await window.complete(file, "./services/a")) == ["auth/"]
    assert list(await window.complete(file, "target: <")) == ["<= 50"]
    assert list(await window.complete(file, "- tar")) == ["target"]
    assert "last number" in (await window.hover(file, "\nmeas")).contents.value
