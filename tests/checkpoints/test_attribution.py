import pytest

from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.labelling.windows import Writers
from goalward.checkpoints.records.labels import LABELS
from goalward.goal.evidence import ToolCall
from tests.support.workspaces import kinds, let_the_clock_tick, write

FIVE = "1\n2\n3\n4\n5\n"


def test_the_users_work_before_between_and_during_turns_is_never_blamed_or_rolled_back(folder, fill, begin):
    fill({"before": "0\n", "between": "0\n", "during": "0\n", "shared": FIVE})
    mine = {"before": "mine\n", "untracked": "mine\n", "shared": FIVE + "mine\n"}
    write(folder, mine)
    run = begin()
    run.turn({"shared": "agent\n" + FIVE + "mine\n"})
    write(folder, {"between": "mine\n"})

    with run.attempt(edited=["new"]):
        run.save("during", "mine\n")
        write(folder, {"new": "agent\n"})

    assert kinds(run.last.files) == {"new": "added"}
    assert run.authors() == {"between": "user", "during": "user", "new": "agent", "shared": "unknown"}
    assert run.ledger.diff(everyone=True).count("+mine") == 2
    assert run.changed_lines() == ["+agent", "+agent"]
    assert run.rollback().changed == ("new", "shared")
    expected = mine | {"between": "mine\n", "during": "mine\n"}
    assert {name: (folder / name).read_text() for name in expected} == expected


def test_an_attempt_can_begin_from_the_last_snapshot(folder, begin):
    run = begin()
    run.turn({"first": "1"})
    write(folder, {"second": "2"})
    run.ledger.begin_at_last_snapshot(Period("turn", 2))

    assert run.end() == {"second": "added"}


def test_a_save_that_cannot_be_told_from_a_tool_calls_edit_counts_but_is_not_undone(folder, begin):
    run = begin()
    with run.attempt(edited=[str(folder / "sub/../a")]):
        run.save("a", "1", base_known=False)

    assert run.changed() == {"a": "added"}
    assert run.rollback().left == {"a": LABELS["shared"].text}


@pytest.mark.parametrize("order", ["agent first", "user first", "both twice", "reported late"])
def test_the_users_saved_lines_stay_and_the_agents_in_the_same_file_go(folder, fill, begin, order):
    fill({"a": FIVE})
    run, file = begin(), folder / "a"

    def agent(old):
        file.write_text(file.read_text().replace(old, "agent"))

    with run.attempt():
        if order != "user first":
            agent("1")
        base, saved = file.read_bytes(), file.read_text().replace("5", "mine")
        file.write_text(saved) if order == "reported late" else run.save("a", saved)
        if order in ("user first", "both twice"):
            agent("2")
    if order == "reported late":
        run.ledger.note_edit(file, "saved", base, saved.encode())

    assert "+agent" in run.changed_lines()
    assert "+mine" not in run.changed_lines()
    run.rollback()
    assert file.read_text() == FIVE.replace("5", "mine")


@pytest.mark.parametrize("saved_too", [True, False])
def test_unsaved_lines_are_the_users_if_the_agent_saves_them(folder, fill, begin, saved_too):
    fill({"a": FIVE})
    run, typed = begin(), FIVE + "mine\n"
    with run.attempt(edited=["a"]):
        run.ledger.note_edit(folder / "a", "unsaved", FIVE.encode(), typed.encode())
        write(folder, {"a": (typed if saved_too else FIVE).replace("5", "agent")})

    assert run.changed_lines() == ["-5", "+agent"]
    run.rollback()
    assert (folder / "a").read_text() == (typed if saved_too else FIVE)


def test_a_saved_edit_that_the_agent_discards_comes_back(folder, fill, begin):
    fill({"a": FIVE})
    run = begin()
    with run.attempt():
        run.save("a", "mine\n")
        write(folder, {"a": FIVE})

    assert kinds(run.last.files) == {"a": "modified"}
    run.rollback()
    assert (folder / "a").read_text() == "mine\n"


def test_a_claim_covers_what_has_changed_so_far_and_nothing_later(folder, begin):
    run = begin()
    run.turn({"a": FIVE})
    run.ledger.claim(["a"])
    assert (run.changed(), run.authors()) == ({}, {"a": "user"})
    run.turn({"a": FIVE + "agent\n"})

    assert run.changed_lines() == ["+agent"]
    run.rollback()
    assert (folder / "a").read_text() == FIVE


def test_what_checks_wrote_is_told_from_later_edits_without_a_snapshot(folder, begin, tmp_path):
    run = begin()
    run.begin("checks")
    write(folder, {"out/report": "1"})
    run.ledger.hand_over(run.idle)
    let_the_clock_tick(tmp_path)
    write(folder, {"mine": "1"})
    run.begin()

    assert run.authors() == {"mine": "user", "out/report": "check"}


def test_an_edit_made_before_its_turn_was_reported_is_the_agents(folder, begin):
    run = begin()
    write(folder, {"early": "1", "other": "1"})
    run.ledger.begin_unannounced(Period("turn", 1))
    run.ledger.snapshot(run.idle, Writers.of(folder, [ToolCall("edit", "Edit", ("early",))]))

    assert run.authors() == {"early": "agent", "other": "unknown"}
    assert run.rollback().changed == ("early",)


def test_the_users_edit_next_to_the_agents_neither_hides_it_nor_joins_it(folder, fill, begin):
    fill({"a": FIVE})
    run = begin()
    run.turn({"a": "1\n2\n3\n4\nagent\n"})
    write(folder, {"a": "mine\n1\n2\n3\n4\nagent\nmine too\n"})
    run.turn({})

    assert run.changed_lines() == ["-5", "+agent"]
    assert run.ledger.versions(["a"].__contains__)["a"][1] == (folder / "a").read_bytes()
    run.turn({"a": "mine\n1\nagain\n3\n4\nagent\nmine too\n"})
    assert run.changed_lines() == ["-2", "+again", "-5", "+agent"]


def test_an_edit_on_top_of_the_agents_line_leaves_the_agents_version_in_view(folder, fill, begin):
    fill({"a": FIVE})
    run = begin()
    run.turn({"a": FIVE.replace("3", "agent"), "new": "agent\n"})
    write(folder, {"a": FIVE.replace("3", "mine"), "new": "mine\n"})
    run.turn({})

    assert run.changed_lines() == ["-3", "+agent", "+agent"]


def test_what_the_user_takes_out_by_hand_leaves_the_view_until_it_is_put_back(folder, fill, begin):
    fill({"a": FIVE})
    run = begin()
    agents = {"a": "good\nbad\n" + FIVE, "new": "x\n"}
    run.turn(agents)
    write(folder, {"a": "good\n" + FIVE, "new": None})
    run.turn({})
    assert run.changed_lines() == ["+good"]

    write(folder, agents)
    run.turn({})
    assert run.changed_lines() == ["+good", "+bad", "+x"]


def test_attempts_that_share_a_turn_are_netted(folder, fill, begin):
    fill({"a": FIVE})
    ledger = begin().ledger
    for files in ({"a": "x\n" + FIVE, "scratch": "1"}, {"a": "x\ny\n" + FIVE, "scratch": None}):
        ledger.snapshot(Period("turn", 1))
        write(folder, files)
        ledger.snapshot(Period("idle", 1))

    assert ledger.files(1) == ledger.files()
    assert [(file.path, file.added, file.removed) for file in ledger.files()] == [("a", 2, 0)]


def test_ending_twice_blames_nothing(folder, begin):
    run = begin()
    assert run.turn({"a": "1"}) == {"a": "added"}

    write(folder, {"b": "1"})
    assert run.end() == {}


def test_equal_states_have_equal_ids(folder, fill, begin):
    fill({"a": "0"})
    run = begin()
    run.turn({"a": "1", "d/b": "1"})
    first = run.last
    run.turn({"a": "0", "d/b": None})

    assert first.before != first.after
    assert (run.last.before, run.last.after) == (first.after, first.before)
    assert run.changed() == {}


@pytest.mark.parametrize("sweep", ["seen", "unseen", "of an earlier owner"])
def test_changes_made_after_a_crash_are_never_undone(folder, fill, begin, tmp_path, sweep):
    fill({"x/agent": "0", "y/mine": "0", "edited": "0"})
    run, earlier = begin(), let_the_clock_tick(tmp_path)
    run.begin()
    write(folder, {"x/agent": None, "written": "1"})
    run.ledger.pulse()
    swept_at = {"seen": let_the_clock_tick(tmp_path), "unseen": None, "of an earlier owner": earlier}[sweep]
    write(folder, {"y/mine": None, "edited": "1"})
    run.reopen()
    run.end(swept_at=swept_at)

    assert run.authors()["edited"] == ("user" if sweep == "seen" else "unknown")
    report = run.rollback()
    assert (report.changed, list(report.left)) == (("written", "x/agent"), ["edited", "y/mine"])
