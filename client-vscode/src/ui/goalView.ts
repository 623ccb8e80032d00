import * as vscode from "vscode";
import { type FolderGoal, folders, type Goals } from "../goals";
import type { AgentActivity } from "./activity";
import { outline } from "./outline";
import type { Row } from "./row";
import { isStuck, needsUser } from "./summary";
import { capitalized, notice, oneLine, printable } from "./text";

/** A row's buttons pass it to their command. So does the view's toolbar, with whichever row has the focus. */
export interface Node {
  id: string;
  row: Row;
  folder: string;
}

export function showGoalView(
  goals: Goals,
  activity: AgentActivity,
): vscode.Disposable & { visible: boolean } {
  const changed = new vscode.EventEmitter<void>();

  function rowsOf(goal: FolderGoal): Node[] {
    const inMessage = (row: Row) => row.key === "news 0" && folders().length === 1 && whyStuck(goal);
    const rows = outline(goal, activity.latest(goal.status.folder)).filter((row) => !inMessage(row));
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
    view.badge = value ? { value, tooltip: "A goal needs you" } : undefined;
    view.message = folders().length === 1 ? goals.all().map(messageOf).join("") : "";
    changed.fire();
  }

  const parts = vscode.Disposable.from(
    view,
    changed,
    goals.onDidChange(update),
    activity.onDidChange(update),
  );
  return {
    dispose: () => parts.dispose(),
    get visible() {
      return view.visible;
    },
  };
}

/** Text for the view's message, which wraps, whereas a row would cut it off. */
function messageOf(goal: FolderGoal): string {
  const { status, result, meaning, questions } = goal.status;
  if (status === "review") {
    return notice((questions.find(({ weakens }) => weakens) ?? questions[0])?.text ?? "");
  }
  return result ? notice(`${capitalized(result)}. ${meaning}`) : whyStuck(goal);
}

function whyStuck({ status }: FolderGoal): string {
  return isStuck(status) ? notice(status.reason ?? "") : "";
}

function nodeOf(row: Row, parent: string, folder: string): Node {
  return { id: `${parent}/${row.key}`, row, folder };
}

function itemOf({ id, row, folder }: Node): vscode.TreeItem {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(
    oneLine(row.label),
    row.children ? (row.collapsed ? Collapsed : Expanded) : None,
  );
  item.id = id;
  item.description = row.description && oneLine(row.description);
  item.tooltip = printable(row.tooltip || [row.label, row.description].filter(Boolean).join(": "));
  item.contextValue = row.menu?.kind;
  if (row.icon) {
    item.iconPath = new vscode.ThemeIcon(row.icon, row.color ? new vscode.ThemeColor(row.color) : undefined);
  }
  if (row.click) {
    const { command, ...details } = row.click;
    item.command = { title: "", command, arguments: [{ folder, ...details }] };
  }
  return item;
}
