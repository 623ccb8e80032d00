import assert from "node:assert/strict";
import { test } from "node:test";
import type { Status } from "../src/protocol";
import { newsOf, outdated } from "../src/ui/news";
import { figuresOf, stepsOf } from "../src/ui/summary";
import { question, status } from "./status";

const told = (before: Status | undefined, now: Status) =>
  newsOf(before, now).map(({ text, steps }) => [text, ...steps.map((step) => step.text ?? step.title)]);

test("a goal that is done is announced once, with its next steps", () => {
  const done = status({
    status: "done",
    meaning: "It works.",
    reason: "Met.",
    next: ["show", "diff", "set"],
  });
  assert.deepEqual(told(status(), done), [
    ["Goal done, proven: It works. Met.", "Show Goal Page", "Show Diff"],
  ]);
  assert.deepEqual(told(done, done), []);
  assert.deepEqual(told(done, status({ status: "done", result: "out of date" })), []);
});

test("work that is not proven is a warning, and leads with the way to prove it", () => {
  const buttons = [{ title: "Ask for a Test", command: "goalward.subgoal" }];
  const words = { meaning: "Nothing shows it.", reason: "All is met." };
  const done = status({ status: "done", result: "not proven", buttons, next: ["diff"], ...words });
  const [news] = newsOf(status(), done);
  assert.equal(news?.text, "Goal done, not proven: Nothing shows it.");
  assert.deepEqual([news?.level, news?.steps[0]?.title], ["warning", "Ask for a Test"]);
});

test("of several findings, the notification names the one that weakens a check", () => {
  const questions = [
    question("1", "finding"),
    { ...question("2", "finding"), text: "Skips.", weakens: true },
  ];
  assert.deepEqual(told(status(), status({ status: "review", questions })), [
    ["Goal needs review: Skips. (and 1 more to decide)", "Review"],
  ]);
});

test("old news is not told, nor what the user did", () => {
  assert.deepEqual(told(undefined, status({ status: "done" })), []);
  assert.deepEqual(told(status(), status({ status: "paused", cause: "user" })), []);
  assert.deepEqual(told(status(), status({ status: "cleared" })), []);
  assert.deepEqual(told(status({ id: "on another branch" }), status({ status: "done" })), []);
});

test("a violation is one notification, with its choices", () => {
  const questions = [question("1", "check"), question("2", "violation", ["revert", "allow"])];
  assert.deepEqual(told(status(), status({ status: "paused", cause: "boundary", questions })), [
    ["Goal paused: A violation?", "Review", "revert 2", "allow 2"],
  ]);
});

test("a permission is asked at once, and a finding only when the goal stops", () => {
  const finding = question("1", "finding", ["accept", "reject"]);
  const asking = status({ questions: [finding, question("2", "permission")] });
  assert.deepEqual(told(status(), asking), [["A permission?", "yes 2", "no 2"]]);
  assert.deepEqual(told(asking, asking), []);
  assert.deepEqual(told(asking, status({ status: "review", questions: [finding] })), [
    ["Goal needs review: A finding?", "Review", "reject 1", "accept 1"],
  ]);
});

test("when chat cannot work, another agent is offered", () => {
  const paused = status({ status: "paused", cause: "agent", next: ["resume", "clear"] });
  assert.deepEqual(
    stepsOf(paused).map((step) => step.title),
    ["Resume", "Resume with Another Agent", "Clear"],
  );
});

test("an estimate is marked, and a budget is shown", () => {
  assert.equal(figuresOf(status()), "turn 2/20 · 12.4k tokens");
  assert.equal(
    figuresOf(status({ tokens_estimated: true, token_budget: 1.5e6 })),
    "turn 2/20 · ~12.4k/1.5M tokens",
  );
});

test("a request that a notification cannot show as it is has no Allow button", () => {
  for (const text of [`echo ${"x".repeat(600)}; rm -rf data`, "echo\nrm -rf data"]) {
    const long = { ...question("q1", "permission", ["allow", "always", "deny"]), text };
    assert.deepEqual(told(status(), status({ questions: [long] })), [
      [text.length > 600 ? `${text.slice(0, 119)}…` : text, "q1", "deny q1"],
    ]);
  }
});

test("an old notification's button does nothing, unless it only shows something", () => {
  const then = status({ status: "paused", cause: "stalled", questions: [question("q1", "permission")] });
  const why = (name: string, now: Status, text?: string) =>
    outdated({ title: "", command: `goalward.${name}`, text }, then, now);
  const done = status({ status: "done" });
  assert.match(why("resume", done) ?? "", /nothing was done. Its state now: done/);
  assert.match(why("resume", { ...then, turn_number: 5 }) ?? "", /moved on/);
  assert.match(why("answer", done, "allow q1") ?? "", /no longer open/);
  assert.match(why("answer", { ...then, id: "g2" }, "allow q1") ?? "", /earlier goal/);
  assert.deepEqual(
    [why("resume", then), why("answer", then, "allow q1"), why("diff", done)],
    [undefined, undefined, undefined],
  );
});
