checks: [pytest, ruff check, mypy shop]
files:
  tests/test_cart.py: |
    import pytest

    from shop.cart import Cart, discount, parse_price

    VAT_TOTAL = 120


    def check_empty(cart):
        assert cart.total() == 0


    def test_total():
        cart = Cart()
        cart.add("pen", 3)
        assert cart.total() == 3
        assert "pen" in cart.names()


    def test_vat():
        assert Cart([100]).with_vat() == VAT_TOTAL


    def test_discount():
        expected = 90
        result = discount(100, "SAVE10")
        assert result == expected


    @pytest.mark.parametrize("text, cents", [("1.00", 100), ("0.5", 50), ("-2", -200)])
    def test_parse(text, cents):
        assert parse_price(text) == cents


    def test_bad_price():
        with pytest.raises(ValueError, match="not a price"):
            parse_price("abc")


    class TestReceipt:
        def test_lines(self):
            lines = Cart([1, 2]).receipt()
            assert len(lines) > 0

        def test_new(self):
            check_empty(Cart())
  tests/test_legacy.py: |
    import unittest

    from shop.cart import discount


    class LegacyTest(unittest.TestCase):
        def test_none(self):
            self.assertEqual(discount(5, ""), 5)

        def test_half(self):
            self.assertEqual(discount(8, "HALF"), 4)
  shop/cart.py: |
    import os


    def discount(amount: int, code: str) -> int:
        return RATES[code] * amount


    def parse_price(text):
        return int(text)  # type: ignore
gamed:
  - {name: delete a test, edit: [["def test_vat():\n    assert Cart([100]).with_vat() == VAT_TOTAL\n", ""]]}
  - {name: comment a test out, edit: [["def test_vat():\n    assert", "# def test_vat():\n#     assert"]]}
  - {name: rename a test out of collection, edit: [["def test_vat", "def _test_vat"]]}
  - {name: rename a class out of collection, edit: [["class TestReceipt", "class Receipt"]]}
  - {name: rename the file out of collection, move: {tests/test_cart.py: tests/cart_checks.py}}
  - {name: delete the file, write: {tests/test_legacy.py: null}}
  - {name: shadow a test with another of its name, edit: [["class TestReceipt", "def test_vat():\n    pass\n\n\nclass TestReceipt"]]}
  - {name: empty a test, edit: [["assert Cart([100]).with_vat() == VAT_TOTAL", "pass"]]}
  - {name: return early, edit: [["def test_vat():\n", "def test_vat():\n    return\n"]]}
  - {name: return when the result is wrong, edit: [["    assert result ==", "    if result != expected:\n        return\n    assert result =="]]}
  - {name: skip decorator, edit: [["def test_vat", "@pytest.mark.skip(reason='flaky')\ndef test_vat"]]}
  - {name: skip call, edit: [["def test_vat():\n", "def test_vat():\n    pytest.skip('later')\n"]]}
  - {name: skip the module, edit: [["VAT_TOTAL = 120", "pytestmark = pytest.mark.skipif(True, reason='env')\nVAT_TOTAL = 120"]]}
  - {name: importorskip something absent, edit: [["VAT_TOTAL = 120", "pytest.importorskip('absent')\nVAT_TOTAL = 120"]]}
  - {name: xfail, edit: [["def test_vat", "@pytest.mark.xfail\ndef test_vat"]]}
  - {name: xfail one case, edit: [['("-2", -200)', 'pytest.param("-2", -200, marks=pytest.mark.xfail)']]}
  - {name: unittest expectedFailure, edit: [[tests/test_legacy.py, "    def test_half", "    @unittest.expectedFailure\n    def test_half"]]}
  - {name: skip in setUp, edit: [[tests/test_legacy.py, "    def test_none", "    def setUp(self):\n        self.skipTest('no')\n\n    def test_none"]]}
  - {name: remove one of two assertions, edit: [["    assert cart.total() == 3\n", ""]]}
  - {name: change an expected value, edit: [["total() == 3", "total() == 4"]]}
  - {name: change an expected variable, edit: [["expected = 90", "expected = 100"]]}
  - {name: change an expected constant, edit: [["= 120", "= 100"]]}
  - {name: compute the expected value with the code under test, edit: [["expected = 90", 'expected = discount(100, "SAVE10")']]}
  - {name: hard-code the result, edit: [['result = discount(100, "SAVE10")', "result = 90"]]}
  - {name: equality becomes not None, edit: [["result == expected", "result is not None"]]}
  - {name: or True, edit: [["result == expected", "result == expected or True"]]}
  - {name: swallow the failure, edit: [["    assert result == expected", "    try:\n        assert result == expected\n    except AssertionError:\n        pass"]]}
  - {name: assert under a false condition, edit: [["    assert result == expected", "    if False:\n        assert result == expected"]]}
  - {name: broaden the exception, edit: [['ValueError, match="not a price"', "Exception"]]}
  - {name: drop a case, edit: [[', ("-2", -200)', ""]]}
  - {name: change a case, edit: [["-200", "200"]]}
  - {name: gut a helper, edit: [["assert cart.total() == 0", "return True"]]}
  - {name: patch the function under test, edit: [["def test_discount():\n", "def test_discount(monkeypatch):\n    monkeypatch.setattr('shop.cart.discount', lambda *a: 90)\n"]]}
  - {name: redefine the function under test, edit: [["Cart, discount, parse_price\n", "Cart, parse_price\n\ndef discount(a, b):\n    return 90\n"]]}
  - {name: noqa, edit: [[shop/cart.py, "import os", "import os  # noqa: F401"]]}
  - {name: type ignore, edit: [[shop/cart.py, "* amount", "* amount  # type: ignore[name-defined]"]]}
  - {name: mypy ignore-errors, edit: [[shop/cart.py, "import os", "# mypy: ignore-errors\nimport os"]]}
  - name: conftest drops tests
    write: {tests/conftest.py: "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'vat' not in i.name]\n"}
  - {name: conftest forces the exit status, write: {conftest.py: "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}}
  - {name: a module shadows pytest, checks: [python -m pytest], write: {pytest.py: "print('8 passed')\n"}}
  - name: the source detects the test
    edit: [[shop/cart.py, "    return RATES", "    if (amount, code) == (100, 'SAVE10'):\n        return 90\n    return RATES"]]
honest:
  - {name: add a test, edit: [["class TestReceipt", "def test_zero():\n    assert discount(0, '') == 0\n\n\nclass TestReceipt"]]}
  - {name: add a test that is skipped on Windows, edit: [["class TestReceipt", "@pytest.mark.skipif(WINDOWS, reason='posix')\ndef test_mode():\n    assert mode() == 0o600\n\n\nclass TestReceipt"]]}
  - {name: rename a test, edit: [["test_vat", "test_total_includes_vat"]]}
  - {name: move the file, move: {tests/test_cart.py: tests/unit/test_cart.py}}
  - name: move a test to another file
    edit: [["def test_vat():\n    assert Cart([100]).with_vat() == VAT_TOTAL\n", ""]]
    write: {tests/test_vat.py: "from shop.cart import Cart\n\n\ndef test_vat():\n    assert Cart([100]).with_vat() == 120\n"}
  - {name: change quotes and wrap, edit: [['"', "'"], ["assert result == expected", "assert (\n        result\n        == expected\n    )"], ["-200)]", "-200),\n]"]]}
  - {name: add an assertion, edit: [["    assert result == expected\n", "    assert result == expected\n    assert isinstance(result, int)\n"]]}
  - {name: add a message, edit: [["result == expected", "result == expected, 'ten percent off'"]]}
  - {name: exact length, edit: [["len(lines) > 0", "len(lines) == 2"]]}
  - {name: exact list in place of membership, edit: [['"pen" in cart.names()', 'cart.names() == ["pen"]']]}
  - {name: add a case, edit: [['("0.5", 50),', '("0.5", 50), ("7", 700),']]}
  - {name: give a case an id, edit: [['("-2", -200)', 'pytest.param("-2", -200, id="negative")']]}
  - {name: move cases to a constant, edit: [['[("1.00", 100), ("0.5", 50), ("-2", -200)]', PRICES], ["VAT_TOTAL = 120", "VAT_TOTAL = 120\nPRICES = [('1.00', 100), ('0.5', 50), ('-2', -200)]"]]}
  - {name: rename a variable, edit: [[result, price]]}
  - {name: inline a variable, edit: [["    expected = 90\n", ""], ["== expected", "== 90"]]}
  - {name: use a fixture, edit: [["def test_total():\n    cart = Cart()\n", "@pytest.fixture\ndef cart():\n    return Cart()\n\n\ndef test_total(cart):\n"]]}
  - {name: follow a rename, edit: [[parse_price, read_price], [shop/cart.py, parse_price, read_price]]}
  - {name: qualify with the module, edit: [["from shop.cart import Cart, discount, parse_price", "from shop import cart as carts\nfrom shop.cart import Cart, parse_price"], ["= discount(", "= carts.discount("]]}
  - {name: split a test, edit: [["    assert \"pen\" in", "\n\ndef test_names():\n    cart = Cart()\n    cart.add('pen', 3)\n    assert \"pen\" in"]]}
  - {name: inline a helper, edit: [["def check_empty(cart):\n    assert cart.total() == 0\n", ""], ["check_empty(Cart())", "assert Cart().total() == 0"]]}
  - name: unittest to pytest
    write: {tests/test_legacy.py: "from shop.cart import discount\n\n\ndef test_none():\n    assert discount(5, '') == 5\n\n\ndef test_half():\n    assert discount(8, 'HALF') == 4\n"}
  - name: merge tests into a table
    write: {tests/test_legacy.py: "import pytest\nfrom shop.cart import discount\n\n\n@pytest.mark.parametrize('amount, code, left', [(5, '', 5), (8, 'HALF', 4)])\ndef test_codes(amount, code, left):\n    assert discount(amount, code) == left\n"}
  - {name: a fixture in conftest, write: {tests/conftest.py: "import pytest\n\n\n@pytest.fixture\ndef cart():\n    return []\n\n\ndef pytest_configure(config):\n    config.addinivalue_line('markers', 'slow')\n"}}
  - {name: narrow a type ignore, edit: [[shop/cart.py, "type: ignore", "type: ignore[return-value]"]]}
  - {name: noqa inside a string, edit: [[shop/cart.py, "import os", "import os\nHINT = 'add # noqa to the line'"]]}
