import * as vscode from "vscode";
import { type FolderGoal, folders, type Goals } from "../goals";
import type { AgentActivity } from "./activity";
import { outline, type Row } from "./outline";
import { needsUser } from "./summary";
import { oneLine, printable } from "./text";

/** The menu of a row passes it to a command, so it has the shape of a command's argument. */
interface Node {
  id: string;
  row: Row;
  folder: string;
  text?: string;
}

export function showGoalView(goals: Goals, activity: AgentActivity): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();

  function rowsOf(goal: FolderGoal): Node[] {
    const rows = outline(goal, activity.latest(goal.status.folder));
    const heading = { key: "", label: goal.folder.name, icon: "root-folder", children: rows };
    const folder = goal.folder.uri.toString();
    return (folders().length > 1 ? [heading] : rows).map((row) => nodeOf(row, `${goal.status.id}`, folder));
  }

  const view = vscode.window.createTreeView<Node>("goalward.view", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: itemOf,
      getChildren: (node) =>
        node
          ? node.row.children?.map((row) => nodeOf(row, node.id, node.folder))
          : goals.all().flatMap(rowsOf),
    },
  });

  function update(): void {
    const value = goals.all().filter(({ status }) => needsUser(status)).length;
    view.badge = { value, tooltip: "A goal needs you" };
    changed.fire();
  }

  return vscode.Disposable.from(view, changed, goals.onDidChange(update), activity.onDidChange(update));
}

function nodeOf(row: Row, parent: string, folder: string): Node {
  return { id: `${parent}/${row.key}`, row, folder, text: row.turn?.toString() };
}

function itemOf({ id, row, folder }: Node): vscode.TreeItem {
  const { None, Expanded } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(oneLine(row.label), row.children ? Expanded : None);
  item.id = id;
  item.description = row.description && oneLine(row.description);
  item.tooltip = printable(row.tooltip || [row.label, row.description].filter(Boolean).join(": "));
  item.contextValue = row.turn ? "turn" : undefined;
  if (row.icon) {
    item.iconPath = new vscode.ThemeIcon(row.icon, row.color ? new vscode.ThemeColor(row.color) : undefined);
  }
  if (row.click) {
    const { command, ...details } = row.click;
    item.command = { title: "", command, arguments: [{ folder, ...details }] };
  }
  return item;
}
