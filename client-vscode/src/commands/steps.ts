// Menus of what the user can do next.

import * as vscode from "vscode";
import type { FolderGoal, Goals } from "../goals";
import type { CommandArguments, GoalRecord, Status, Step } from "../protocol";
import { outdated } from "../ui/news";
import { answersTo, figuresOf, stepsOf } from "../ui/summary";
import { label } from "../ui/text";

export type Item = vscode.QuickPickItem & { step: Step };

const MENU_CHARACTERS = 80;

/** A notification comes up unasked, over the chat's Send button, so its Clear or Merge asks first. */
export const FROM_A_NOTIFICATION: CommandArguments = { confirm: true };

/** `goal` is as it was when the step was offered. */
export function takeStep(
  step: Step | undefined,
  goal: FolderGoal,
  goals: Goals,
  from: CommandArguments = {},
): void {
  take(step, goal.status, goals.of(goal.folder)?.status, { ...from, folder: `${goal.folder.uri}` });
}

export function take(step: Step | undefined, then: Status, now: Status | undefined, where: object): void {
  const why = step && outdated(step, then, now);
  if (why) {
    void vscode.window.showInformationMessage(why);
  } else if (step) {
    void vscode.commands.executeCommand(step.command, { ...where, text: step.text });
  }
}

export async function offerNextSteps(goal: FolderGoal, goals: Goals): Promise<void> {
  const { status } = goal;
  const steps = [...stepsOf(status), { title: "Open the Goal View", command: "goalward.view.focus" }];
  const items = [...answerItems(status), ...steps.map((step) => ({ label: step.title, step }))];
  const picked = await vscode.window.showQuickPick(items, {
    title: `Goal ${status.headline} · ${figuresOf(status)}`,
    placeHolder: label(status.reason || status.objective || ""),
  });
  takeStep(picked?.step, goal, goals);
}

export async function pickAnswer(goal: GoalRecord | undefined): Promise<string | undefined> {
  const items = goal ? answerItems(goal.status) : [];
  if (items.length === 0) {
    throw new Error("The goal has no open question.");
  }
  return (await vscode.window.showQuickPick(items, { title: "Answer a question" }))?.step.text;
}

/**
 * A single question gets an entry for each choice. Several get one entry each, which leads to its choices.
 */
export function answerItems({ questions }: Status): Item[] {
  return questions.flatMap((question): Item[] => {
    const { id, text } = question;
    const asking = { title: label(text), command: "goalward.answer", text: id };
    return questions.length > 1
      ? [{ label: `$(question) ${asking.title}`, step: asking }]
      : answersTo(question, MENU_CHARACTERS).map((step) => ({
          label: step.title,
          detail: label(text),
          step,
        }));
  });
}
