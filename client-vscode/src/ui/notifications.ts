import * as vscode from "vscode";
import { FROM_A_NOTIFICATION, takeStep } from "../commands/steps";
import { type FolderGoal, folders, type Goals } from "../goals";
import { type News, newsOf } from "./news";
import { notice } from "./text";

/** A notification lies over the chat's input, so it is kept for what the view does not already show. */
export function announceNews(goals: Goals, view: { visible: boolean }): vscode.Disposable {
  return goals.onDidChangeStatus(({ goal, before }) => {
    for (const news of newsOf(before, goal.status)) {
      if (!(news.minor && view.visible)) {
        void announce(news, goal, goals);
      }
    }
  });
}

async function announce(news: News, goal: FolderGoal, goals: Goals): Promise<void> {
  const text = notice(folders().length > 1 ? `${goal.folder.name}: ${news.text}` : news.text);
  const show =
    news.level === "info" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  takeStep(await show(text, ...news.steps), goal, goals, FROM_A_NOTIFICATION);
}
