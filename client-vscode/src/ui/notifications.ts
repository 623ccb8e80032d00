import * as vscode from "vscode";
import { runStep } from "../commands/steps";
import { type FolderGoal, folders, type Goals } from "../goals";
import { type News, newsOf } from "./news";
import { notice } from "./text";

export function announceNews(goals: Goals): vscode.Disposable {
  return goals.onDidChangeStatus(({ goal, before }) => {
    for (const news of newsOf(before, goal.status)) {
      void announce(news, goal, goals);
    }
  });
}

async function announce(news: News, { folder, status }: FolderGoal, goals: Goals): Promise<void> {
  const text = notice(folders().length > 1 ? `${folder.name}: ${news.text}` : news.text);
  const show =
    news.level === "info" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  const step = await show(text, ...news.steps);
  // A notification cannot be withdrawn, so it may outlive its goal.
  if (step && goals.of(folder)?.status.id === status.id) {
    await runStep(step, folder);
  }
}
