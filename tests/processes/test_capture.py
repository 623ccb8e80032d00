import pytest

from goalward.processes.capture import Capture
from goalward.processes.printed import plain_text

SECRET = "sk-or-v1-0123456789abcdef"


def captured(data, chunk, size=1_000):
    capture = Capture(size)
    for start in range(0, len(data), chunk):
        capture.add(data[start : start + chunk])
    return capture


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\x1b[1;31mFAILED\x1b[0m\x1b[?25h", "FAILED"),
        (b"\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07end", "link end"),
        (b"\x1b]0;never ended\nnext \x1b(Bline", "\nnext line"),
        (b"10%\r50%\r100%\r\ndone\r\r\nlast\r", "100%\ndone\nlast"),
        (b"a\x00\x07\x08\tb\xc2\x9b", "a\tb"),
        (b"caf\xe9", "caf�"),
    ],
)
def test_plain_text_holds_nothing_that_a_terminal_acts_on(data, text):
    assert plain_text(data) == text


def test_a_secret_is_hidden_also_when_part_of_it_is_coloured():
    assert plain_text(b"\x1b[31msk-or\x1b[m-v1-0123456789abcdef", [SECRET]) == "[redacted]"


def test_a_placeholder_key_does_not_garble_the_output():
    assert plain_text(b"tests/a.py", ["test", ""]) == "tests/a.py"


def test_secrets_and_characters_survive_being_split_between_chunks():
    capture = captured(f"ключ {SECRET} 鍵 🔑\n".encode(), chunk=1)
    assert capture.text([SECRET]) == "ключ [redacted] 鍵 🔑\n"
    assert capture.whole


@pytest.mark.parametrize("shift", range(0, 36, 5))
def test_no_cut_leaves_half_a_secret_or_character(shift):
    capture = captured(b"." * shift + f"{SECRET}ж鍵🔑".encode() * 10_000, chunk=4_096)
    first, mark, last = capture.text([SECRET]).split("\n")
    assert not capture.whole
    assert mark.endswith("bytes cut …]")
    assert set(first + last) == set(".[redacted]ж鍵🔑") - ({"."} if shift == 0 else set())


@pytest.mark.parametrize(
    "chunk", [77_777, 170_000, 170_004, 170_010], ids=["within", "after", "across", "before"]
)
def test_keeps_the_start_the_end_and_a_failure_at_any_block_border_between_them(chunk):
    noise = b"all is well here\n" * 20_000
    text = captured(b"first\n" + noise + b"FAILED test_till\n" + noise + b"last\n", chunk).text()
    assert text.startswith("first\n")
    assert "all is well here\nFAILED test_till\nall is well here\n" in text
    assert text.endswith("last\n")
    assert text.count("FAILED") == 1
    assert text.count("bytes cut") >= 1


def test_endless_failures_are_bounded_too():
    assert len(captured(b"FAILED again\n" * 500_000, chunk=65_536).text()) < 300_000
