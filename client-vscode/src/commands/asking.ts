// Puts one question to the user with all of its text in sight.

import * as vscode from "vscode";
import type { Question, Step } from "../protocol";
import type { Answers } from "../ui/answers";
import { choicesOf } from "../ui/summary";
import { printable } from "../ui/text";

const DIALOG_CHARACTERS = 600;
const DIALOG_LINES = 10;

export interface Confirmation {
  question: string;
  detail: string;
  yes: string;
}

/** Uses a modal dialog, which unlike a notification also swallows the second click of a double click. */
export async function confirm({ question, detail, yes }: Confirmation): Promise<boolean> {
  const options = { modal: true, detail: printable(detail) };
  return (await vscode.window.showWarningMessage(printable(question), options, yes)) === yes;
}

export async function ask(question: Question, answers: Answers): Promise<Step | undefined> {
  const text = printable(question.text);
  if (text.length <= DIALOG_CHARACTERS && text.split("\n").length <= DIALOG_LINES) {
    const options = { modal: true, detail: text };
    return vscode.window.showWarningMessage("The goal needs your answer", options, ...choicesOf(question));
  }
  await answers.open(`question ${question.id}`, text);
  const message = `Read all of question ${question.id} in the editor, then answer it here.`;
  return vscode.window.showWarningMessage(message, ...choicesOf(question));
}
