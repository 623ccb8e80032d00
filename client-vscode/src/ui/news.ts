// What a change of status is worth telling the user. A goal that stops gets one notification, not several.

import type { Question, Status, Step } from "../protocol";
import { answersTo, needsUser, stepsOf } from "./summary";
import { oneLine } from "./text";

export interface News {
  level: "info" | "warning";
  text: string;
  steps: Step[];
  /** The Goal view shows this news too, and it needs no answer. */
  minor?: boolean;
}

const REVIEW: Step = { title: "Review", command: "goalward.review" };
const NOTIFICATION_CHARACTERS = 400;
/** These change no goal, so they are never out of date. */
const HARMLESS = /\.(show|showChat|diff|review|focus|chooseJudge|setJudgeKey|manage)$/;

const asked = ({ text }: Question) => (text.length > NOTIFICATION_CHARACTERS ? oneLine(text, 120) : text);
const answers = (question: Question) => answersTo(question, NOTIFICATION_CHARACTERS);

export function newsOf(before: Status | undefined, now: Status): News[] {
  if (!before) {
    return []; // old news, from before this window opened
  }
  const earlier = before.id === now.id ? before : undefined;
  if (now.status === "active" || now.status === "waiting") {
    const warnings = now.warnings.filter((text) => !earlier?.warnings.includes(text));
    const news = warnings.map((text): News => ({ level: "warning", text, steps: [], minor: true }));
    return [...news, ...newQuestions(earlier, now), ...askedInChat(earlier, now)];
  }
  if (!earlier) {
    return []; // another branch's goal has come into view
  }
  return earlier.status === now.status && earlier.cause === now.cause
    ? newQuestions(earlier, now)
    : ending(now);
}

function newQuestions(before: Status | undefined, now: Status): News[] {
  // The agent is told of a finding and may yet undo it, so that one waits until the goal stops.
  return now.questions
    .filter(({ id, kind }) => kind !== "finding" && !before?.questions.some((asked) => asked.id === id))
    .map((question) => ({ level: "warning", text: asked(question), steps: answers(question) }));
}

/** Only the chat can take the answer to the agent's own question. */
function askedInChat(before: Status | undefined, now: Status): News[] {
  const steps = now.buttons.filter(({ command }) => command === "goalward.showChat");
  return steps.length > 0 && now.reason && now.reason !== before?.reason
    ? [{ level: "warning", text: oneLine(now.reason, NOTIFICATION_CHARACTERS), steps }]
    : [];
}

function ending(now: Status): News[] {
  const question =
    now.questions.find(({ kind }) => kind === "violation" || kind === "taken") ??
    now.questions.find(({ weakens }) => weakens) ??
    now.questions[0];
  // Say "paused", since the notification stays after "pausing" has ended.
  const heading = `Goal ${now.status === "paused" ? now.status : now.headline}`;
  if (now.result) {
    const proven = now.result === "proven";
    // After "not proven", the judge's praise would read as if it took that back.
    const text = `${heading}: ${now.meaning}${proven ? ` ${now.reason}` : ""}`;
    return [{ level: proven ? "info" : "warning", text, steps: stepsOf(now).slice(0, 2) }];
  }
  if (question && (now.status === "review" || now.cause === "boundary")) {
    // Findings are decided beside their diffs.
    const looks = question.kind === "finding" || now.questions.length > 1;
    const several = now.status === "review" && now.questions.length > 1;
    const steps = several ? [REVIEW] : [...(looks ? [REVIEW] : []), ...answers(question)];
    const others = several ? ` (and ${now.questions.length - 1} more to decide)` : "";
    return [{ level: "warning", text: `${heading}: ${question.text}${others}`, steps }];
  }
  if (needsUser(now) && now.cause !== "user") {
    return [{ level: "warning", text: `${heading}: ${now.reason}`, steps: stepsOf(now).slice(0, 3) }];
  }
  return [];
}

/** Why a step no longer fits the goal, if so. A notification or a menu cannot be withdrawn once shown. */
export function outdated(step: Step, then: Status, now: Status | undefined): string | undefined {
  if (now?.id !== then.id) {
    return "That was about an earlier goal, so nothing was done.";
  }
  if (step.command === "goalward.answer" && step.text) {
    const open = now.questions.some(({ id }) => id === step.text?.split(" ").at(-1));
    return open ? undefined : "That question is no longer open, so nothing was done.";
  }
  const stops = /\.(stop|pause)$/.test(step.command) && now.applies.includes("stop");
  const same = (["status", "cause", "turn_number"] as const).every((key) => now[key] === then[key]);
  return same || stops || HARMLESS.test(step.command)
    ? undefined
    : `The goal has moved on, so nothing was done. Its state now: ${now.headline}.`;
}
