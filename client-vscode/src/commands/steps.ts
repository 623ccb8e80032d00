// Menus of what the user can do next.

import * as vscode from "vscode";
import type { FolderGoal } from "../goals";
import type { GoalRecord } from "../protocol";
import { answersTo, figuresOf, type Step, stateOf, stepsOf } from "../ui/summary";
import { label } from "../ui/text";

type Item = vscode.QuickPickItem & { step: Step };

export async function runStep({ command, text }: Step, folder: vscode.WorkspaceFolder): Promise<void> {
  await vscode.commands.executeCommand(command, { folder: folder.uri.toString(), text });
}

export async function offerNextSteps(goal: FolderGoal): Promise<void> {
  const { status } = goal;
  const steps = [...stepsOf(status), { title: "Open the Goal View", command: "goalward.view.focus" }];
  const items = [...answers(goal), ...steps.map((step) => ({ label: step.title, step }))];
  const picked = await vscode.window.showQuickPick(items, {
    title: `Goal ${stateOf(status)} · ${figuresOf(status)}`,
    placeHolder: label(status.reason || status.objective || ""),
  });
  if (picked) {
    await runStep(picked.step, goal.folder);
  }
}

export async function pickAnswer(goal: GoalRecord | undefined): Promise<string | undefined> {
  const items = goal ? answers(goal) : [];
  if (items.length === 0) {
    throw new Error("The goal has no open question.");
  }
  return (await vscode.window.showQuickPick(items, { title: "Answer a question" }))?.step.text;
}

function answers({ status }: GoalRecord): Item[] {
  return status.questions.flatMap((question) =>
    answersTo(question).map((step) => ({ label: step.title, detail: label(question.text), step })),
  );
}
