// A goal's state in a few words, and the steps that lead on from it.

import {
  CHAT_AGENT,
  type CheckResult,
  type Proof,
  type Question,
  type Result,
  type Status,
  type StatusKind,
  type Step,
} from "../protocol";
import type { Look } from "./row";
import { counted } from "./text";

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

/** Only a proof that still stands is green. */
export const RESULT_LOOKS: Record<Result, Look> = {
  proven: { icon: "verified-filled", color: "testing.iconPassed" },
  "not proven": { icon: "unverified", color: "list.warningForeground" },
  "out of date": { icon: "history", color: "disabledForeground" },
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
  report: "Report",
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const count = (tokens: number) => compact.format(tokens).replace("K", "k");

/** The result of one turn or one task. */
export function resultOf(proof: Proof | null, outOfDate = false): Result {
  return outOfDate ? "out of date" : proof === "proven" ? "proven" : "not proven";
}

export function lookOf(status: Status): Look {
  if (status.result) {
    return RESULT_LOOKS[status.result];
  }
  return { icon: waitsForUser(status) ? "bell-dot" : ICONS[status.status] };
}

export function figuresOf(status: Status): string {
  const budget = status.token_budget ? `/${count(status.token_budget)}` : "";
  const tokens = `${status.tokens_estimated ? "~" : ""}${count(status.tokens_used)}${budget} tokens`;
  const until = status.waiting_until ? `until ${moment(status.waiting_until)}` : "";
  const failing = status.failures ? `${status.failures} failing` : "";
  return [until, status.position, status.turn_text, failing, tokens].filter(Boolean).join(" · ");
}

/** As in "2 failing tests, 1 error". Empty if the checks' output gives no count. */
export function failuresOf(checks: CheckResult[]): string {
  const part = (key: "failing_tests" | "errors", noun: string) => {
    const total = checks.reduce((sum, check) => sum + (check[key] ?? 0), 0);
    return total ? [counted(total, noun)] : [];
  };
  return [...part("failing_tests", "failing test"), ...part("errors", "error")].join(", ");
}

function moment(seconds: number): string {
  const date = new Date(seconds * 1000);
  const day =
    date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}

export function needsUser(status: Status): boolean {
  return isStuck(status) || waitsForUser(status) || status.questions.length > 0;
}

/** Whether it has stopped and no answer would restart it. Answering a finding does so only in a review. */
export function isStuck(status: Status): boolean {
  const stopped = status.status === "paused" ? status.cause !== "user" : status.status === "blocked";
  return stopped && status.questions.every(({ kind }) => kind === "finding");
}

export function waitsForUser({ headline }: Status): boolean {
  return headline === "waiting for you";
}

/** The first button is the highlighted one, which should not wave a weakened test through. */
export function choicesOf(question: Question): Step[] {
  const steps = question.choices.map((choice, index) => ({
    title: question.labels[index] ?? choice,
    command: "goalward.answer",
    text: `${choice} ${question.id}`,
  }));
  return question.kind === "finding" ? steps.reverse() : steps;
}

/**
 * The answers to offer beside `room` characters of text. A command must be read whole before it is allowed.
 */
export function answersTo(question: Question, room: number): Step[] {
  const runs = ["permission", "check", "trust"].includes(question.kind);
  if (runs && (question.text.length > room || /[\r\n]/.test(question.text))) {
    const reading = { title: "Read It All…", command: "goalward.answer", text: question.id };
    return [reading, ...choicesOf(question).slice(-1)];
  }
  return choicesOf(question);
}

/** The server says which commands come next, and which buttons its reason calls for. */
export function stepsOf(status: Status): Step[] {
  const steps: Step[] = status.next.flatMap((name) => {
    const title = TITLES[name];
    return title ? [{ title, command: `goalward.${name}` }] : [];
  });
  if (status.cause === "agent") {
    steps.splice(1, 0, {
      title: "Resume with Another Agent",
      command: "goalward.chooseAgent",
      text: "resume",
    });
  } else if (status.cause === "judge") {
    steps.splice(1, 0, { title: "Choose Judge", command: "goalward.chooseJudge" });
  } else if (status.cause === "stalled" && status.agent !== CHAT_AGENT) {
    steps.splice(1, 0, {
      title: "Resume in a New Conversation",
      command: "goalward.resume",
      text: "--fresh",
    });
  }
  if (status.status === "paused" && status.cause !== "user" && status.best_turn !== null) {
    const title = `Go Back to ${status.best_turn ? `Turn ${status.best_turn}` : "the Start"}`;
    steps.splice(1, 0, { title, command: "goalward.rollback", text: `${status.best_turn}` });
  }
  const has = (command: string) => command !== "goalward.resume" && steps.some((s) => s.command === command);
  return [...status.buttons.filter(({ command }) => !has(command)), ...steps];
}
