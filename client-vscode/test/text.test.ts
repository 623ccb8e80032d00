import assert from "node:assert/strict";
import { test } from "node:test";
import { label, notice, oneLine, printable } from "../src/ui/text";

const visible = (text: string) => text.replaceAll("\u200b", "");

test("a link in a notification reads the same but is no link", () => {
  const text = "see [this](command:workbench.action.quit) and [[that]](https://example.com)";
  assert.doesNotMatch(notice(text), /\]\(/);
  assert.equal(visible(notice(text)), text);
});

test("an icon's name stays a name", () => {
  assert.doesNotMatch(label("echo $(check)"), /\$\(/);
  assert.equal(visible(label("echo $(check)")), "echo $(check)");
});

test("terminal escapes and reordering marks are defused, and lines are kept", () => {
  assert.equal(printable("a\x1b[31mb\r\n\tc\u202ed"), "a�[31mb\n\tc�d");
});

test("a cut never splits a character", () => {
  assert.equal(oneLine("да\n 😀😀😀", 5), "да 😀…");
});
