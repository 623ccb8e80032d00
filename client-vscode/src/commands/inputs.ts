// What each command asks for when it is run without text, as it is from the palette.

import * as vscode from "vscode";
import type { GoalRecord } from "../protocol";
import { label, notice } from "../ui/text";
import { pickAnswer } from "./steps";

/** Gives `undefined` if the user cancels. `unsent` is text that was typed before and refused. */
type Input = (goal: GoalRecord | undefined, unsent?: string) => Thenable<string | undefined>;

export interface Problems {
  error?: string;
  warning?: string;
}

export function validation({ error, warning }: Problems): vscode.InputBoxValidationMessage | undefined {
  const { Error: wrong, Warning } = vscode.InputBoxValidationSeverity;
  const message = error || warning;
  return message ? { message: notice(message), severity: error ? wrong : Warning } : undefined;
}

const line =
  (title: string, placeHolder: string): Input =>
  async (_, value) =>
    (await vscode.window.showInputBox({ title, placeHolder, value, ignoreFocusOut: true }))?.trim() ||
    undefined;

export const INPUTS: Record<string, Input> = {
  draft: line("Draft a contract from one sentence", "Move auth from cookies to JWT"),
  subgoal: line("Add a subgoal", "add a regression test for expired tokens"),
  say: reply,
  wait: line("Wait for a process, a time or a command", '1234, or --for 5m, or --until "gh pr checks"'),
  resume: raisedLimit,
  answer: pickAnswer,
  rollback: pickTurn,
};

/** The box closes the notification that asked, so it repeats what the user is answering. */
async function reply(goal: GoalRecord | undefined, value?: string): Promise<string | undefined> {
  const asked = goal?.status.status === "blocked" ? notice(goal.status.reason ?? "") : "";
  const words = asked
    ? { title: "Reply to the agent", prompt: label(asked, 600) }
    : { title: "A message to the agent", placeHolder: "It goes ahead of the next continuation" };
  return (await vscode.window.showInputBox({ ...words, value, ignoreFocusOut: true }))?.trim() || undefined;
}

const LIMIT_FLAGS: Record<string, string> = { tokens: "--tokens", time: "--max-time", cost: "--max-cost" };

async function raisedLimit(goal: GoalRecord | undefined): Promise<string | undefined> {
  const flag = LIMIT_FLAGS[goal?.status.cause ?? ""];
  if (!flag) {
    return "";
  }
  const value = `${flag} `;
  return vscode.window.showInputBox({
    title: "Raise the limit and resume",
    prompt: "For example --tokens 200k, --max-time 2h or --max-cost 5.",
    value,
    valueSelection: [value.length, value.length],
  });
}

async function pickTurn(goal: GoalRecord | undefined): Promise<string | undefined> {
  const turns = (goal?.turns ?? []).map(({ number, reason, undone }) => ({
    label: `After turn ${number}`,
    description: undone ? "undone, so this brings it back" : label(reason),
    text: String(number),
  }));
  const items = [
    ...turns.reverse(),
    { label: "The start of the goal", text: "0" },
    { label: "Undo the last rollback or revert", text: "undo" },
  ];
  const title = "Put the files that the agent changed back to…";
  return (await vscode.window.showQuickPick(items, { title }))?.text;
}
