import assert from "node:assert/strict";
import { test } from "node:test";
import { Clicks, isButton } from "../src/commands/clicks";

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

test("a command from the palette or a key is never taken for half of a double click", async () => {
  const clicks = new Clicks();
  const done: string[] = [];
  const give = (name: string, ...passed: unknown[]) =>
    clicks.once(name, {}, isButton(passed), () => done.push(name));
  await Promise.all([
    give("pause", undefined),
    give("accept", { row: {} }),
    give("reject", null),
    give("resume"),
    give("stop", { folder: "shop" }),
  ]);
  assert.deepEqual(done, ["pause", "resume", "stop"]);
});

test("a double click on a lens does not reach the lens that takes its place", async () => {
  const clicks = new Clicks();
  const done: string[] = [];
  for (const name of ["plan", "clear", "stop", "set"]) {
    const argument = { folder: "shop", confirm: true };
    await clicks.once(name, argument, isButton([argument]), () => done.push(name));
  }
  assert.deepEqual(done, ["plan"]);
});
