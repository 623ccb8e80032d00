// A goal's state in a few words, and the steps that lead on from it.

import { isEditorChat, type Question, type Status, type StatusKind, WAITS_IN_CHAT } from "../protocol";

export interface Step {
  title: string;
  command: string;
  text?: string;
}

export const ICONS: Record<StatusKind, string> = {
  none: "target",
  active: "sync~spin",
  waiting: "watch",
  paused: "debug-pause",
  blocked: "error",
  review: "eye",
  done: "pass-filled",
  cleared: "target",
};

const TITLES: Record<string, string> = {
  set: "Set Goal",
  show: "Show Goal Page",
  pause: "Pause",
  resume: "Resume",
  stop: "Stop",
  clear: "Clear",
  unwait: "Stop Waiting",
  subgoal: "Add Subgoal",
  say: "Reply",
  diff: "Show Diff",
  rollback: "Roll Back",
  doctor: "Doctor",
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const count = (tokens: number) => compact.format(tokens).replace("K", "k");

export function stateOf(status: Status): string {
  if (status.status === "active" && waitsForUser(status)) {
    return "waiting for you";
  }
  if (status.status === "paused" && status.phase === "working") {
    return "pausing";
  }
  if (status.status === "active") {
    return status.phase === "diffing" ? "checking" : (status.phase ?? "active");
  }
  return status.status === "review" ? "needs review" : status.status;
}

export function figuresOf(status: Status): string {
  const budget = status.token_budget ? `/${count(status.token_budget)}` : "";
  const tokens = `${status.tokens_estimated ? "~" : ""}${count(status.tokens_used)}${budget} tokens`;
  return `turn ${status.turn}/${status.max_turns} · ${tokens}`;
}

export function needsUser(status: Status): boolean {
  const stuck = status.status === "paused" ? status.cause !== "user" : status.status === "blocked";
  return stuck || waitsForUser(status) || status.questions.length > 0;
}

function waitsForUser({ reason, questions }: Status): boolean {
  return reason === WAITS_IN_CHAT || questions.some(({ kind }) => kind === "permission");
}

export function answersTo(question: Question): Step[] {
  return question.choices.map((choice, index) => ({
    title: question.labels[index] ?? choice,
    command: "goalward.answer",
    text: `${choice} ${question.id}`,
  }));
}

/** The server says which commands come next. Only the editor's own pickers are added. */
export function stepsOf(status: Status): Step[] {
  const steps = status.next.flatMap((name) => {
    const title = TITLES[name];
    return title ? [{ title, command: `goalward.${name}` }] : [];
  });
  if (status.cause === "agent" && isEditorChat(status.agent)) {
    steps.splice(1, 0, { title: "Choose Agent", command: "goalward.chooseAgent" });
  } else if (status.cause === "judge") {
    steps.splice(1, 0, { title: "Choose Judge", command: "goalward.chooseJudge" });
  }
  return steps;
}
