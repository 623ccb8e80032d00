import math

import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.measure.figures import Figure, Measurement, gain
from goalward.goal.measure.numbers import Number, last_number
from goalward.goal.measure.target import parse_target
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax import parse_goal, read_goal, write_goal


@pytest.mark.parametrize(
    ("printed", "value", "unit"),
    [
        ("42\n", 42, ""),
        ("ran 3 rounds\ntook 12.5ms\n", 12.5, "ms"),
        ("20 loops, best of 5: 850 usec per loop", 850, "µs"),
        ("BenchmarkSort-8  1000  1234 ns/op", 1234, "ns"),
        ("TOTAL  120  12  90%", 90, "%"),
        ("1,234,567.5 ops", 1234567.5, ""),
        ("1.234,5", 1234.5, ""),
        ("12,5 s", 12.5, "s"),
        ("0,125", 0.125, ""),
        ("1\u202f234\u202f567", 1234567, ""),
        ("1_000", 1000, ""),
        ("3,1.5,2.5", 2.5, ""),
        ("1.5e-3", 0.0015, ""),
        ("2E+3 B", 2000, "B"),
        ("loss=-0.25", -0.25, ""),
        ("−7", -7, ""),
        (".5", 0.5, ""),
        ("rows 10-20", 20, ""),
        ("The score is 7.", 7, ""),
        ("1.2k", 1200, ""),
        ("3 MiB", 3, "MiB"),
        ("48 kB dist/app2.js", 48, "kB"),
        ("real\t1m2.500s", 62.5, "s"),
        ("elapsed 1:02.50", 62.5, "s"),
        ("12.3 ms ± 0.4 ms", 12.3, "ms"),
        ("12 tests", 12, ""),
        ('{"p95": 31.5}', 31.5, ""),
        ("9 on x86_64 with v1.2, 3.12.1, at 3fa9c2e, p95", 9, ""),
        ("5 info messages, none from nanobench", 5, ""),
    ],
)
def test_the_last_number_is_read_as_programs_print_it(printed, value, unit):
    assert last_number(printed) == Number(pytest.approx(value), unit)


def test_what_is_no_number():
    assert last_number("all done, see utf8") is None
    assert all(math.isnan(last_number(f"3 rounds: {word}.").value) for word in ("nan", "-inf", "Infinity"))


@pytest.mark.parametrize(
    ("target", "start", "meets", "misses"),
    [
        ("<= 50", Number(80), 50, 50.1),
        ("<50", Number(80), 49.9, 50),
        ("≥ 90%", Number(80, "%"), 90, 89),
        ("at least 1,000", Number(1), 1000, 999),
        ("<= 50ms", Number(1, "s"), 0.05, 0.051),
        ("<= 1 KiB", Number(2000, "B"), 1024, 1025),
        ("<= 50 ms", Number(80), 50, 51),
        ("<= -1e-3", Number(0), -0.001, 0),
        ("-20%", Number(0.7), 0.56, 0.561),
        ("−20 %", Number(-10), -12, -11),
        ("'+10%'", Number(100), 110, 109),
    ],
)
def test_targets(target, start, meets, misses):
    bound = parse_target(target).bound_for(start)
    assert bound.is_met_by(meets) and not bound.is_met_by(misses)


@pytest.mark.parametrize("text", ["", "fast", "<= nan", "<= 5 apples", "-0%", "== 5", "<= 1e999", "<= 5 6"])
def test_what_is_no_target(text):
    with pytest.raises(GoalwardError, match="is not a target"):
        parse_target(text)


def test_a_target_must_have_a_direction_and_suit_the_measure():
    with pytest.raises(GoalwardError, match='Write "<= 20%" or ">= 20%", or "-20%"'):
        parse_target("20%")
    with pytest.raises(GoalwardError, match="is a size, but the measure printed 3 ms"):
        parse_target("<= 5 kB").bound_for(Number(3, "ms"))
    with pytest.raises(GoalwardError, match="is 0 at the start"):
        parse_target("-20%").bound_for(Number(0))


@pytest.mark.parametrize(
    ("runs", "met"),
    [
        ((49,), False),
        ((49, 48, 47), False),
        ((49, 48, 47, 49, 48), True),
        ((49, 48, 47, 49, 90), False),
        ((49, 48, 47, 49, 90, 48, 48, 48), True),
        ((49, 48, 51, 49, 90, 48, 48, 48), False),
    ],
)
def test_a_lucky_run_meets_no_target(runs, met):
    assert Measurement("bench", "<= 50", Figure((100, 103, 98)), Figure(runs)).met is met


def test_a_change_counts_only_beyond_the_noise():
    start = Figure((100, 106, 98))
    changes = [gain(Figure(now), start, start, -1) for now in [(80,), (95,), (105,), (120, 130), (105, 300)]]
    assert changes == [1, 0, 0, -1, 0]
    cold = Figure((300, 100, 102))
    assert gain(Figure((150, 151, 152)), cold, cold, -1) == -1
    assert gain(Figure((9, 9, 9)), Figure((2, 2, 2)), start, -1) == -1


def read(text):
    return read_goal(text, lambda _: False)


@pytest.mark.parametrize(
    "text",
    [
        "Speed up\nmeasure: python bench.py\ntarget: <= 50",
        "Speed up\r\n- **Measure:** `python bench.py`\r\n- **Target:** <= 50\r\n",
        "# Speed up\n\n## Measure\n\n```sh\npython bench.py\n```\n\n## Target\n\n<= 50\n",
        'Speed up --measure "python bench.py" --target "<= 50"',
        "Speed up --target <= 50 --measure 'python bench.py' --max-turns 3",
        'Speed up\nmeasure: python bench.py\n--target="<= 50"',
    ],
)
def test_fields_and_flags(text):
    spec = (reading := read(text)).spec
    assert (spec.objective, spec.measure, spec.target) == ("Speed up", "python bench.py", "<= 50")
    assert not reading.mistakes


def test_a_change_is_a_flags_value():
    assert read("Speed up --measure ./bench --target -20% please").spec == GoalSpec(
        "Speed up please", measure="./bench", target="-20%"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ship it\nTarget: the next release\nMeasure: weekly active users",
        "Speed up\nmeasure: make it faster\ntarget: -20%",
        "Speed up\nmeasure: time to first byte of /api/users\ntarget: < 200ms",
        "Speed up\nmeasure: `the time that it takes`\ntarget: < 200ms",
        "Speed up\nmeasure: touch latency\ntarget: < 200ms",
        "Speed up\n\n## Measure\n\nHow long a page takes\n\n## Target\n\nPhones",
        "Make cargo build --target wasm32 work, and add a --measure option",
        "Mend the build\n<target>1.8</target>",
    ],
)
def test_prose_stays_text(text):
    reading = read(text)
    assert reading.spec == GoalSpec(text)
    assert "error" not in {mistake.severity for mistake in reading.mistakes}


@pytest.mark.parametrize(
    ("text", "severity", "code", "replacement"),
    [
        ("Go\nmeasure: python bench.py", "error", "no-target", None),
        ("Go\nmeasure: python bench.py\ntarget: 50", "error", "bad-target", "<= 50"),
        ("Go\nmeasure: ./a\nmeasure: ./b\ntarget: < 5", "error", "several-measures", None),
        ("Go\nmeasure: mybench fast\ntarget: < 5", "warning", "no-measure", "`mybench fast`"),
        ("Go\ntarget: < 5", "warning", "no-measure", None),
        ("Go --target -20%", "error", "no-measure", None),
        ("Go --measure ./a --target 50", "error", "bad-target", None),
        ("Go --measure python bench.py --target -5%", "error", "bad-measure", '"python bench.py"'),
        ('Go --measure "make it faster" --target -5%', "error", "bad-measure", None),
    ],
)
def test_mistakes(text, severity, code, replacement):
    [mistake] = read(text).mistakes
    assert (mistake.severity, mistake.code, mistake.replacement) == (severity, code, replacement)


@pytest.mark.parametrize("measure", ["python bench.py", "mybench fast", "echo `cat n` --max-turns 3", "a\nb"])
def test_a_written_goal_reads_back(measure):
    spec = GoalSpec("Speed up", checks=("pytest",), measure=measure, target="-20%")
    assert parse_goal(write_goal(spec), lambda _: False) == spec
