import assert from "node:assert/strict";
import { test } from "node:test";
import type { OtherGoal } from "../src/protocol";
import { actionsOf, inWorktrees, newsFor, rowOf, stepsFor } from "../src/ui/otherGoalRows";
import { question, status } from "./status";

function other(changes: Partial<OtherGoal> = {}): OtherGoal {
  const place = { workspace: "/work/shop", worktree: "/state/shop-1", branch: "goalward/fix-1" };
  return { ...status(changes), id: "g1", ...place, here: true, spare: false, ...changes };
}

test("a goal is offered only what works from afar", () => {
  assert.deepEqual(actionsOf(other({ status: "done" })), [
    "merge",
    "diff",
    "show",
    "log",
    "openFolder",
    "clear",
  ]);
  assert.ok(!actionsOf(other()).includes("clear"));
  assert.deepEqual(actionsOf(other({ status: "paused", worktree: null })), ["diff", "show", "log", "clear"]);
  const merged = stepsFor(other({ status: "done", spare: true })).map(({ title }) => title);
  assert.deepEqual([merged.includes("Merge"), merged.at(-1)], [false, "Remove Worktree"]);
});

test("a row says where its goal is", () => {
  const goals = [other(), other({ here: false, worktree: null }), other({ worktree: null, branch: "dev" })];
  assert.deepEqual(
    goals.map((goal) => rowOf(goal).description),
    ["worktree", "shop", "on the branch dev"],
  );
  assert.equal(rowOf(other(), true).description, "shop · worktree");
});

test("of this window's unmerged worktrees, the one that needs the user comes first", () => {
  const goals = [
    other({ id: "working" }),
    other({ id: "merged", status: "done", spare: true }),
    other({ id: "elsewhere", here: false }),
    other({ id: "on a branch", worktree: null }),
    other({ id: "done", status: "done" }),
    other({ id: "blocked", status: "blocked" }),
  ];
  assert.deepEqual(
    inWorktrees(goals).map(({ id }) => id),
    ["blocked", "done", "working"],
  );
});

test("a goal that waits to be merged says whether it is proven", () => {
  const row = rowOf(other({ status: "done", result: "not proven" }));
  assert.deepEqual([row.icon, row.children?.[0]?.label], ["unverified", "Not proven, ready to merge"]);
});

test("only this window's goals are announced, and a done one offers its merge", () => {
  const steps = (now: OtherGoal) =>
    newsFor(other(), now).map((news) => news.steps.map((step) => step.text ?? step.title));
  assert.deepEqual(steps(other({ status: "done", next: ["show"] })), [["Merge", "Show Diff"]]);
  assert.deepEqual(steps(other({ questions: [question("1", "check")] })), [["yes 1", "no 1"]]);
  assert.deepEqual(steps(other({ status: "done", here: false })), []);
});
