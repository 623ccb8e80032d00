from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from goalward.views.escape import code_block, code_span, markdown, terminal

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"*_`[]()<>#-+=!|~&\\.1a é\n", "```", "[x](command:run)", "<b>", "&amp;", "1. ", "![i](u)"]
MARKUP = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)
seeded = settings(deadline=None, derandomize=True, database=None)


@seeded
@given(MARKUP)
def test_markdown_renders_as_it_reads(text):
    opening, inline, _ = PARSER.parse(markdown(text))
    assert opening.type == "paragraph_open"
    assert [(child.type, child.content) for child in inline.children] == [("text", " ".join(text.split()))]


@seeded
@given(MARKUP)
def test_code_cannot_be_closed_from_inside(text):
    assert [token.type for token in PARSER.parse(code_block(text))] == ["fence"]
    assert [child.type for child in PARSER.parseInline(code_span(text))[0].children] == ["code_inline"]


def test_ordinary_prose_is_left_readable():
    prose = "Fix read_file (src/io.py), then re-run it on Python 3.11."
    assert markdown(prose) == prose


def test_terminal_escapes_are_shown_and_not_obeyed():
    assert terminal("\x1b]0;title\x07ok\r\n\u202e\x9b") == "\\x1b]0;title\\x07ok\n\\u202e\\x9b"
