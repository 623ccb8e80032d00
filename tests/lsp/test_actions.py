from goalward.goal.state import Question
from goalward.lsp.actions import answers


def test_a_menu_says_when_it_shows_only_part_of_a_request():
    def title(command):
        return answers(Question("q1", "permission", f"The agent asks to run `{command}`."), "")[0].title

    assert title("ls") == "Allow once: The agent asks to run `ls`."
    for command in (f"echo {'x' * 600}; rm -r data", "echo\nrm -r data"):
        assert title(command).startswith("Allow once: (in part; all of q1 is on the goal page)")
