// The Goal view's second list, and the notifications for the goals that run in this window's worktrees.

import * as vscode from "vscode";
import { FROM_A_NOTIFICATION, take } from "../commands/steps";
import { folders } from "../goals";
import type { OtherGoals } from "../otherGoals";
import type { OtherGoal } from "../protocol";
import type { News } from "./news";
import { actionsOf, newsFor, rowOf } from "./otherGoalRows";
import type { Row } from "./row";
import { needsUser } from "./summary";
import { notice, oneLine, printable } from "./text";

/** A row's buttons pass it to a command, which reads `goal`. */
interface Node {
  id: string;
  goal: string;
  row: Row;
  actions?: string;
}

export function showOtherGoals(others: OtherGoals): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<Node>("goalward.others", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: itemOf,
      getChildren: (node) =>
        node
          ? node.row.children?.map((row) => ({ id: `${node.id}/${row.key}`, goal: node.goal, row }))
          : others.all.map((goal) => ({
              id: goal.id,
              goal: goal.id,
              row: rowOf(goal, folders().length > 1),
              actions: actionsOf(goal).join(" "),
            })),
    },
  });

  const following = others.onDidChange((before) => {
    const waiting = others.all.filter((goal) => goal.here && goal.worktree && !goal.spare);
    const value = waiting.filter((goal) => needsUser(goal) || goal.status === "done").length;
    view.badge = value ? { value, tooltip: "A goal in a worktree needs you" } : undefined;
    void vscode.commands.executeCommand("setContext", "goalward.hasOthers", others.all.length > 0);
    changed.fire();
    for (const goal of others.all) {
      const earlier = before.find(({ id }) => id === goal.id);
      for (const news of newsFor(earlier, goal)) {
        void announce(news, goal, others);
      }
    }
  });
  return vscode.Disposable.from(view, changed, following);
}

async function announce(news: News, goal: OtherGoal, others: OtherGoals): Promise<void> {
  const show =
    news.level === "info" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  const step = await show(notice(`"${oneLine(goal.objective ?? "", 40)}": ${news.text}`), ...news.steps);
  take(step, goal, others.withId(goal.id), { ...FROM_A_NOTIFICATION, goal: goal.id });
}

function itemOf({ id, goal, row, actions }: Node): vscode.TreeItem {
  const { None, Expanded } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(oneLine(row.label), row.children ? Expanded : None);
  item.id = id;
  item.description = row.description && oneLine(row.description);
  item.tooltip = printable(row.tooltip || [row.label, row.description].filter(Boolean).join(": "));
  item.contextValue = actions;
  item.iconPath = new vscode.ThemeIcon(
    row.icon ?? "blank",
    row.color ? new vscode.ThemeColor(row.color) : undefined,
  );
  const click = actions ? { command: "goalward.nextSteps" } : row.click;
  if (click) {
    item.command = { title: "", command: click.command, arguments: [{ goal, text: row.click?.text }] };
  }
  return item;
}
