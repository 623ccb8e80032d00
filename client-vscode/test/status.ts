import type { Question, Status } from "../src/protocol";

export function status(changes: Partial<Status> = {}): Status {
  const { status = "active" } = changes;
  const result = changes.result ?? (status === "done" ? "proven" : null);
  const words = { active: "working", review: "needs review", done: `done, ${result}` };
  return {
    id: "g1",
    folder: "/project",
    objective: "Fix the parser",
    status,
    headline: words[status as keyof typeof words] ?? status,
    result,
    meaning: "",
    cause: null,
    reason: "",
    phase: "working",
    agent: "chat",
    contract: {},
    checks: [],
    subgoals: [],
    paths: [],
    questions: [],
    warnings: [],
    next: [],
    proof: null,
    proof_facts: [],
    last_verdict: null,
    turn_number: 2,
    turn_text: "turn 2/20",
    tokens_used: 12_400,
    tokens_estimated: false,
    token_budget: null,
    waiting_until: null,
    failures: null,
    best_turn: null,
    measure: null,
    trend: "",
    measure_trend: "",
    position: "",
    tasks: [],
    buttons: [],
    applies: [],
    ...changes,
  };
}

export function question(id: string, kind: string, choices = ["yes", "no"]): Question {
  const labels = choices.map((choice) => choice.toUpperCase());
  const text = `A ${kind}?`;
  return { id, kind, text, brief: text, choices, labels, path: null, line: null, weakens: false };
}
