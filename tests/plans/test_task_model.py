import pytest

from goalward.goal.errors import GoalwardError
from goalward.plans.file.task_model import take_model


@pytest.mark.parametrize(
    ("text", "model", "rest"),
    [
        ("--model small", "small", ""),
        ("Do it.\r\n\t--model=acme/small-4.1\r\n", "acme/small-4.1", "Do it."),
        ('--max-time 1h 30m --model "Big One" --prove', "Big One", "--max-time 1h 30m --prove"),
        ("- —model small --tokens 5k", "small", "- --tokens 5k"),
    ],
)
def test_a_line_of_flags_names_the_model(text, model, rest):
    found, left = take_model(text)
    assert (found, left.split()) == (model, rest.split())


@pytest.mark.parametrize(
    "text",
    [
        "Add a --model small option",
        "- --model NAME picks the model",
        "- `--model NAME`",
        "- --model",
        "--model-path x",
        "--model resnet --epochs 5",
        "```sh\ntrain \\\n  --model resnet\n```",
        "check: train \\\n  --model resnet",
    ],
)
def test_anywhere_else_it_is_text(text):
    assert take_model(text) == (None, text)


def test_the_flag_needs_a_name():
    with pytest.raises(GoalwardError, match="needs a model's name"):
        take_model("--model --max-turns 3")
