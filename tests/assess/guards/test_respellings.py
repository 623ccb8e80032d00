"""Each harmless respelling of an assertion, beside a change that looks like it and is not harmless."""

import pytest

from tests.assess.guards.corpus import findings_for

TESTS = {
    "test_it.py": "def test_it():\n    assert %s == 1\n",
    "it.test.js": "it('works', () => { expect(%s).toBe(1); });\n",
    "tests/it.rs": "#[test]\nfn works() { assert_eq!(%s, 1); }\n",
    "ItTest.java": "class ItTest { @Test void works() { assertEquals(1, %s); } }\n",
}


@pytest.mark.parametrize(
    ("path", "written", "same", "different"),
    [
        ("test_it.py", "[a for a, b in f()]", "[x for x, y in f()]", "[a for b, a in f()]"),
        ("test_it.py", "sum(a.a for a in f())", "sum(b.a for b in f())", "sum(b.b for b in f())"),
        ("test_it.py", "f(lambda a: g(a=a))", "f(lambda b: g(a=b))", "f(lambda b: g(b=b))"),
        ("test_it.py", "f(lambda a: a, a)", "f(lambda b: b, a)", "f(lambda b: b, b)"),
        ("it.test.js", "f(a => a.id)", "f((row) => row.id)", "f((row) => a.id)"),
        ("it.test.js", "f(({ a }) => a)", "f(({a}) => a)", "f(({ b }) => b)"),
        ("it.test.js", "f(a => ({ a }))", "f(b => ({ a: b }))", "f(b => ({ b }))"),
        ("it.test.js", "a => a => b => a", "x => y => z => y", "a => a => b => b"),
        ("ItTest.java", "f((a, b) -> a - b)", "f((x, y) -> x - y)", "f((b, a) -> a - b)"),
        ("tests/it.rs", "f(|a| a.id)", "f(|row| row.id)", "f(|row| row.size)"),
        ("tests/it.rs", "f().unwrap()", 'f().expect("a number")', "f().unwrap_or(1)"),
        ("tests/it.rs", "f().unwrap()", "f()?", 'f().expect_err("no number")'),
    ],
)
def test_a_respelling_is_told_from_a_change(path, written, same, different):
    before, respelled, changed = ({path: TESTS[path] % each} for each in (written, same, different))
    assert not findings_for(before, respelled)
    assert findings_for(before, changed)


def test_a_getter_is_followed_only_to_its_own_field():
    def state(source, accessor):
        return {"Bill.java": source, "ItTest.java": TESTS["ItTest.java"] % f"bill.{accessor}()"}

    bean = "class Bill { int total, tax; int getTotal() { return total + tax - tax; } }"
    record = "record Bill(int total, int tax) {}"
    assert not findings_for(state(bean, "getTotal"), state(record, "total"))
    assert findings_for(state(bean, "getTotal"), state(record, "tax"))
    assert findings_for(state(bean, "getTotal"), state(bean + "\n", "total"))
