// What a change of status is worth telling the user. A goal that stops gets one notification, not several.

import type { Status } from "../protocol";
import { answersTo, needsUser, type Step, stateOf, stepsOf } from "./summary";

export interface News {
  level: "info" | "warning";
  text: string;
  steps: Step[];
}

const ALL_QUESTIONS: Step = { title: "See All", command: "goalward.answer" };

export function newsOf(before: Status | undefined, now: Status): News[] {
  if (!before) {
    return []; // old news, from before this window opened
  }
  const earlier = before.id === now.id ? before : undefined;
  if (now.status === "active" || now.status === "waiting") {
    const warnings = now.warnings.filter((text) => !earlier?.warnings.includes(text));
    const news = warnings.map((text): News => ({ level: "warning", text, steps: [] }));
    return [...news, ...newQuestions(earlier, now)];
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
    .map((question) => ({ level: "warning", text: question.text, steps: answersTo(question) }));
}

function ending(now: Status): News[] {
  const question = now.questions.find(({ kind }) => kind === "violation") ?? now.questions[0];
  const heading = `Goal ${stateOf({ ...now, phase: null })}`; // a notification outlives the phase
  if (now.status === "done") {
    return [{ level: "info", text: `${heading}: ${now.reason}`, steps: stepsOf(now).slice(0, 2) }];
  }
  if (question && (now.status === "review" || now.cause === "boundary")) {
    // The first button is the highlighted one, which should not wave a weakened test through.
    const answers = question.kind === "finding" ? answersTo(question).reverse() : answersTo(question);
    const steps = [...answers, ...(now.questions.length > 1 ? [ALL_QUESTIONS] : [])];
    return [{ level: "warning", text: `${heading}: ${question.text}`, steps }];
  }
  if (needsUser(now) && now.cause !== "user") {
    return [{ level: "warning", text: `${heading}: ${now.reason}`, steps: stepsOf(now).slice(0, 3) }];
  }
  return [];
}
