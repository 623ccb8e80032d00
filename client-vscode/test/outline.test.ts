import assert from "node:assert/strict";
import { test } from "node:test";
import type { Turn } from "../src/protocol";
import { outline, type Row } from "../src/ui/outline";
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
    "  YES",
    "  NO",
    "Contract",
    "  Boundaries (not enforced) | only the parser",
    "  Check | pytest",
    "Subgoals",
    "  1. add a test",
    "Turn 2 | continue · your message",
    "  a.py | +2 −1",
    "Turn 1 | continue",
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
      "Turn 1 | continue · 2 failing tests, 1 error",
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
      line.startsWith("Proven"),
    );
  assert.deepEqual(shown("done"), ["Proven | 1 new test fails before and passes after: tabs."]);
  assert.deepEqual(shown("active"), []);
});
