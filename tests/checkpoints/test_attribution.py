import time

from goalward.goal.evidence import FileChange
from tests.support.waiting import until
from tests.support.workspaces import kinds, write

FIVE = "1\n2\n3\n4\n5\n"


def test_the_users_work_before_between_and_during_turns_is_never_blamed_or_rolled_back(folder, fill, begin):
    fill({"before": "0\n", "between": "0\n", "during": "0\n", "shared": FIVE})
    mine = {"before": "mine\n", "untracked": "mine\n", "shared": FIVE + "mine\n"}
    write(folder, mine)
    run = begin()
    run.turn({"shared": "agent\n" + FIVE + "mine\n"})
    write(folder, {"between": "mine\n"})

    assert run.turn({"during": "mine\n", "new": "agent\n"}, saved=[str(folder / "during")]) == {
        "new": "added"
    }
    assert run.changed_lines() == ["+agent", "+agent"]
    assert run.rollback().restored == ("new", "shared")
    expected = mine | {"between": "mine\n", "during": "mine\n"}
    assert {name: (folder / name).read_text() for name in expected} == expected


def test_an_attempt_can_begin_from_the_last_snapshot(folder, begin):
    run = begin()
    run.turn({"first": "1"})
    write(folder, {"second": "2"})
    run.ledger.begin_attempt(just_seen=True)

    assert kinds(run.ledger.end_attempt(2).files) == {"second": "added"}


def test_a_saved_file_is_the_agents_if_its_tool_calls_named_it(folder, begin):
    assert begin().turn({"a": "1"}, saved=["a"], named=[str(folder / "sub/../a")]) == {"a": "added"}


def test_the_users_edit_next_to_the_agents_neither_hides_it_nor_joins_it(folder, fill, begin):
    fill({"a": FIVE})
    run = begin()
    run.turn({"a": "1\n2\n3\n4\nagent\n"})
    write(folder, {"a": "mine\n1\n2\n3\n4\nagent\nmine too\n"})
    run.turn({})

    assert run.changed_lines() == ["-5", "+agent"]
    assert run.ledger.versions(["a"])["a"][1] == (folder / "a").read_bytes()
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
        ledger.begin_attempt()
        write(folder, files)
        ledger.end_attempt(1)

    assert ledger.files(1) == ledger.files() == (FileChange("a", "modified", 2, 0),)


def test_beginning_twice_keeps_the_attempt_and_ending_twice_blames_nothing(folder, begin):
    run = begin()
    run.ledger.begin_attempt()
    write(folder, {"a": "1"})
    run.reopen().begin_attempt()
    assert kinds(run.reopen().end_attempt(1).files) == {"a": "added"}

    write(folder, {"b": "1"})
    assert run.ledger.end_attempt(1).files == ()


def test_equal_states_have_equal_ids(folder, fill, begin):
    fill({"a": "0"})
    run = begin()
    run.turn({"a": "1", "d/b": "1"})
    first = run.last
    run.turn({"a": "0", "d/b": None})

    assert first.before != first.after
    assert (run.last.before, run.last.after) == (first.after, first.before)
    assert run.changed() == {}


def test_changes_made_after_a_crash_are_not_the_agents(folder, fill, begin, tmp_path):
    fill({"x/agent": "0", "y/mine": "0", "edited": "0"})
    run = begin()
    run.ledger.begin_attempt()
    write(folder, {"x/agent": None, "written": "1"})
    crash = time.time()
    clock = tmp_path / "clock"
    until(lambda: clock.touch() or clock.stat().st_mtime > crash, "the file system's clock to tick")
    write(folder, {"y/mine": None, "edited": "1"})

    changes = run.reopen().end_attempt(1, ended_at=crash)
    assert kinds(changes.files) == {"written": "added", "x/agent": "deleted"}
