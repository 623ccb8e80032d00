import assert from "node:assert/strict";
import { test } from "node:test";
import type { Proof, Result, Turn } from "../src/protocol";
import { outline } from "../src/ui/outline";
import type { Row } from "../src/ui/row";
import { figuresOf, stepsOf } from "../src/ui/summary";
import { question, status } from "./status";

const turn = (number: number, changes: Partial<Turn>): Turn => ({
  number,
  origin: "goalward",
  outcome: "continue",
  reason: "",
  files: [],
  checks: [],
  findings: [],
  proof: null,
  undone: false,
  undone_files: [],
  ...changes,
});

const lines = (rows: Row[], indent = ""): string[] =>
  rows.flatMap((row) => [
    indent + [row.label, row.description].filter(Boolean).join(" | "),
    ...lines(row.children ?? [], `${indent}  `),
  ]);

test("the view has the state, the questions, the contract, and the latest turn first", () => {
  const goal = status({
    contract: { outcome: null, boundaries: "only the parser" },
    checks: ["pytest"],
    subgoals: ["add a test"],
    questions: [question("1", "paths")],
  });
  const turns = [
    turn(1, { reason: "One fails.", checks: [{ command: "pytest", outcome: "timed_out", output: "" }] }),
    turn(2, { origin: "user", files: [{ path: "a.py", change: "modified", added: 2, removed: 1 }] }),
  ];
  assert.deepEqual(lines(outline({ status: goal, turns }, "read_file a.py")), [
    "Fix the parser",
    "Working | turn 2/20 · 12.4k tokens",
    "read_file a.py",
    "A paths?",
    "Contract",
    "  Boundaries (not enforced) | only the parser",
    "  Check | pytest",
    "Subgoals",
    "  1. add a test",
    "Turn 2 | not done · your message",
    "  a.py | +2 −1",
    "Turn 1 | not done",
    "  One fails.",
    "  pytest | timed out",
  ]);
});

test("a turn with thousands of files lists a hundred", () => {
  const files = Array.from({ length: 3000 }, (_, n) => ({
    path: `${n}`,
    change: "added" as const,
    added: 1,
    removed: 0,
  }));
  const rows = outline({ status: status(), turns: [turn(1, { files })] }).at(-1)?.children;
  assert.equal(rows?.length, 101);
  assert.equal(rows?.at(-1)?.label, "and 2900 more files");
});

test("failures are counted for the goal, each turn and each check", () => {
  const checks: Turn["checks"] = [
    { command: "pytest", outcome: "failed", output: "", failing_tests: 2, errors: 0 },
    { command: "ruff", outcome: "failed", output: "", failing_tests: 0, errors: 1 },
  ];
  assert.deepEqual(
    lines(outline({ status: status({ failures: 3 }), turns: [turn(1, { checks })] })).slice(1),
    [
      "Working | turn 2/20 · 3 failing · 12.4k tokens",
      "Turn 1 | not done · 2 failing tests, 1 error",
      "  pytest | 2 failing tests",
      "  ruff | 1 error",
    ],
  );
});

test("a wait shows its end, and a stall offers the best turn and a new conversation", () => {
  assert.match(figuresOf(status({ waiting_until: Date.now() / 1000 + 3600 })), /^until .*\d/);
  const stalled = status({
    status: "paused",
    cause: "stalled",
    agent: "vscode",
    best_turn: 3,
    next: ["resume"],
  });
  assert.deepEqual(
    stepsOf(stalled).map(({ command, text }) => [command, text]),
    [
      ["goalward.resume", undefined],
      ["goalward.rollback", "3"],
      ["goalward.resume", "--fresh"],
    ],
  );
});

test("a finished goal shows its proof, and a running one does not", () => {
  const proof = {
    proof: "proven" as const,
    proof_facts: ["1 new test fails before and passes after: tabs."],
  };
  const shown = (kind: "done" | "active") =>
    lines(outline({ status: status({ status: kind, ...proof }), turns: [] })).filter((line) =>
      /proven|tabs/i.test(line),
    );
  assert.deepEqual(shown("done"), [
    "Done, proven | turn 2/20 · 12.4k tokens",
    "  1 new test fails before and passes after: tabs.",
  ]);
  assert.deepEqual(shown("active"), []);
});

test("a review has each file's findings together, each once, and the changes since the start", () => {
  const finding = (id: string, path: string, line: number) => ({
    ...question(id, "finding"),
    brief: `Skips ${id}.`,
    weakens: true,
    path,
    line,
  });
  const questions = [finding("q1", "t/a.py", 3), finding("q2", "b.py", 1), finding("q3", "t/a.py", 9)];
  const findings = [
    {
      message: "Skips q2.",
      path: "b.py",
      line: 1,
      severity: "weakens" as const,
      cleared: null,
      accepted: false,
    },
  ];
  const rows = outline({
    status: status({ status: "review", questions, trend: "2 → 0" }),
    turns: [turn(1, { outcome: "review", findings })],
    changes: { files: [{ path: "t/a.py", change: "modified", added: 2, removed: 0 }], more: 0 },
  }).slice(2);
  assert.deepEqual(lines(rows), [
    "a.py | weakens the checks · t",
    "  Skips q1. | line 3",
    "  Skips q3. | line 9",
    "b.py | weakens the checks",
    "  Skips q2. | line 1",
    "Failures | 2 → 0",
    "Changes | 1 file since the start",
    "  a.py | +2 −0 · t",
    "Turn 1 | needs review",
  ]);
  assert.deepEqual([rows[0]?.menu?.text, rows[1]?.children?.[0]?.menu?.text], ['"t/a.py"', "q2"]);
  assert.deepEqual(rows[1]?.click, { command: "goalward.openChange", path: "b.py", line: 1 });
});

test("nothing is green unless it is proven, and still so", () => {
  const checks = [{ command: "pytest", outcome: "passed" as const, output: "" }];
  const changes = { files: [{ path: "a.py", change: "added" as const, added: 1, removed: 0 }], more: 0 };
  const view = (result: Result, proof: Proof) => {
    const tasks = [{ id: "T1", title: "Parse", status: "done", note: "", proof, begun: true }];
    const turns = [turn(1, { outcome: "done", checks, proof })];
    return outline({ status: status({ status: "done", result, proof, tasks }), turns, changes });
  };
  assert.equal(JSON.stringify(view("proven", "proven")).match(/Passed/g)?.length, 4);
  assert.doesNotMatch(
    JSON.stringify([view("not proven", "checked"), view("out of date", "proven")]),
    /Passed/,
  );
  assert.deepEqual(
    lines(view("out of date", "proven")).filter((line) => line.includes("out of date")),
    [
      "Done, out of date | turn 2/20 · 12.4k tokens",
      "Evidence | out of date",
      "Changes | out of date",
      "Turn 1 | done, out of date",
    ],
  );
});

test("an earlier turn that was not proven still says so when the result is out of date", () => {
  const turns = [
    turn(1, { outcome: "done", proof: "checked" }),
    turn(2, { outcome: "done", proof: "proven" }),
  ];
  const rows = outline({ status: status({ status: "done", result: "out of date" }), turns });
  assert.deepEqual(
    lines(rows).filter((line) => line.startsWith("Turn")),
    ["Turn 2 | done, out of date", "Turn 1 | done, not proven"],
  );
});

test("a skip looks unlike a harmless change in the same file, and no Accept takes both", () => {
  const at = (id: string, weakens: boolean) => ({ ...question(id, "finding"), path: "a.py", weakens });
  const review = status({ status: "review", questions: [at("q1", true), at("q2", false)] });
  const file = outline({ status: review, turns: [] })[2];
  assert.deepEqual([file?.description, file?.menu], ["weakens the checks", undefined]);
  assert.deepEqual(
    file?.children?.map(({ icon, menu }) => [icon, menu?.text]),
    [
      ["error", "q1"],
      ["edit", "q2"],
    ],
  );
});

test("a finding's row says what happened to a test before it names the test", () => {
  const brief = "Test “test_a_long_name” is now skipped.";
  const questions = [{ ...question("q1", "finding"), path: "a.py", line: 7, weakens: true, brief }];
  const file = outline({ status: status({ status: "review", questions }), turns: [] })[2];
  assert.deepEqual(lines(file?.children ?? []), ["Test is now skipped | line 7 · test_a_long_name"]);
});

test("a blocked goal offers Reply although a finding is open", () => {
  const blocked = status({
    status: "blocked",
    next: ["answer", "say"],
    questions: [question("q1", "finding")],
  });
  assert.ok(lines(outline({ status: blocked, turns: [] })).includes("Reply"));
});

test("a finding that you have accepted does not come back as a warning", () => {
  const skip = { message: "Skips.", path: "a.py", line: 1, severity: "weakens" as const, cleared: null };
  const turns = [turn(1, { outcome: "done", findings: [{ ...skip, accepted: true }] })];
  const row = outline({ status: status({ status: "done" }), turns }).at(-1)?.children?.[0];
  assert.deepEqual([row?.description, row?.icon, row?.color], ["accepted by you", "check", undefined]);
});

test("nothing of an undone turn is green", () => {
  const files = [{ path: "a.py", change: "added" as const, added: 1, removed: 0 }];
  const checks = [{ command: "pytest", outcome: "passed" as const, output: "" }];
  const turns = [turn(1, { outcome: "done", files, checks, undone: true, undone_files: ["a.py"] })];
  const rows = outline({ status: status({ status: "paused", cause: "user" }), turns }).slice(2);
  assert.deepEqual(lines(rows), ["Turn 1 | undone", "  a.py | undone"]);
  assert.doesNotMatch(JSON.stringify(rows), /Passed/);
});

test("a measure shows its trend and its target", () => {
  const measured = status({
    measure: { command: "./bench", target: "-20%" },
    measure_trend: "120 → (140) → 95 ms",
  });
  const shown = lines(outline({ status: measured, turns: [] })).map((line) => line.trim());
  assert.ok(shown.includes("Measure | 120 → (140) → 95 ms"));
  assert.ok(shown.includes("Target -20% | ./bench"));
});
