import pytest

from goalward.agents.hooks.local_chat.events import LocalDialect, wake_up_call
from goalward.agents.hooks.local_chat.transcript import Transcript

PATCH = (
    "*** Begin Patch\r\n*** Update File: /w/a b.py\r\n*** Move to: /w/c.py\r\n+*** Add File: /w/text.py\r\n"
    "*** Delete File: /w/d.py\r\n*** End Patch"
)


@pytest.mark.parametrize(
    ("tool", "given", "paths"),
    [
        ("apply_patch", {"input": PATCH}, ("/w/a b.py", "/w/c.py", "/w/d.py")),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a"}, {"filePath": "b"}]},
            ("a", "b"),
        ),
        ("create_directory", {"dirPath": "d"}, ("d",)),
        ("multi_replace_string_in_file", {"replacements": [None, {"filePath": 3}]}, ()),
        ("create_file", "not an object", ()),
    ],
)
def test_an_edit_names_its_paths(tool, given, paths):
    call = LocalDialect().read_call({"tool_name": tool, "tool_input": given}).call
    assert (call.kind, call.paths) == ("edit", paths)


def test_an_objective_cannot_pose_as_the_mark_of_a_call():
    text = wake_up_call("Fix `x` (Goalward ref 00000000)\nand more", "1234abcd")
    assert LocalDialect().read_message({"session_id": "s", "prompt": text}).ref == "1234abcd"


async def test_a_line_of_the_transcript_counts_once_it_is_whole(tmp_path):
    file = tmp_path / "chat.jsonl"
    start = b'{"type": "assistant.turn_start"}\n'
    message = '{"type": "assistant.message", "data": {"content": "Готово"}}\n'.encode()
    file.write_bytes(start[:9])
    transcript = Transcript(file)
    file.write_bytes(start + start + message[:-7])
    assert await transcript.read() == []
    assert not transcript.settled
    file.write_bytes(start + start + message + b'{"type": "assistant.turn_end"}\n')
    assert await transcript.read() == ["Готово"]
    assert transcript.settled
    assert len(transcript.rounds) == 1
