import type { Question, Status } from "../src/protocol";

export function status(changes: Partial<Status> = {}): Status {
  return {
    id: "g1",
    folder: "/project",
    objective: "Fix the parser",
    status: "active",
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
    turn_limit: 20,
    tokens_used: 12_400,
    tokens_estimated: false,
    token_budget: null,
    waiting_until: null,
    failures: null,
    best_turn: null,
    failure_trend: [],
    bars: "",
    position: "",
    tasks: [],
    buttons: [],
    applies: [],
    ...changes,
  };
}

export function question(id: string, kind: string, choices = ["yes", "no"]): Question {
  const labels = choices.map((choice) => choice.toUpperCase());
  return { id, kind, text: `A ${kind}?`, brief: `A ${kind}?`, choices, labels, path: null, line: null };
}
