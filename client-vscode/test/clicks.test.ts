import assert from "node:assert/strict";
import { test } from "node:test";
import { Clicks } from "../src/commands/clicks";

test("a double click decides one finding, and not the one that moves up after it", async () => {
  const clicks = new Clicks();
  const done: string[] = [];
  const click = (name: string, text: string, byButton: boolean) =>
    clicks.once(name, { text }, byButton, () => done.push(`${name} ${text}`));
  await Promise.all([click("accept", "q1", true), click("accept", "q2", true), click("stop", "", false)]);
  await Promise.all([click("diff", "1", true), click("diff", "1", true)]);
  await click("diff", "1", true);
  assert.deepEqual(done, ["accept q1", "stop ", "diff 1", "diff 1"]);
});
