from markdown_it import MarkdownIt

from goalward.views.quoted import quoted

RENDER = MarkdownIt("commonmark").enable("table").render


def test_an_answer_keeps_its_form():
    answer = (
        "# Cause\n\nIt is **slow** in `a ** b ** c`:\n\n1. one\n   - two\n\n```py\nx = [1]\n```\n\n| a | b |"
    )
    assert quoted(answer) == (
        "> **Cause**\n>\n> It is **slow** in `a ** b ** c`:\n>\n> 1. one\n>    - two\n>\n"
        "> ```\n> x = [1]\n> ```\n>\n> ```\n> | a | b |\n> ```"
    )


def test_nothing_in_it_links_loads_or_leaves_the_quotation():
    tricks = ["![x](http://a.invalid)", "<img src=x>", "[x]: http://a.invalid", "\x1b[2J", "`a", "```", "==="]
    for lead in ("", "- ", "# ", "**a** ", "    ", "| ", "```\n", "- a\n  ```\n", "a\r", "`\n"):
        for first in tricks:
            text = "\n".join(f"{lead}{each}" for each in (first, *tricks))
            html = RENDER(f"{quoted(text)}\n\nAfter")
            assert html.endswith("</blockquote>\n<p>After</p>\n") and html.count("<blockquote>") == 1
            assert not any(each in html for each in ("<a ", "<img", "<h", "\x1b")), text
