// A rollback's plan, in which the user can leave files out.

import * as vscode from "vscode";
import { label } from "../ui/text";

export interface PlannedFile {
  action: "restore" | "delete" | "leave";
  path: string;
  reason: string;
}

/** The flags that carry out what the user has ticked, or `undefined` if they cancel. */
export async function confirmRollback(plan: PlannedFile[], undoing: boolean): Promise<string | undefined> {
  const items = plan
    .filter((file) => file.action !== "leave")
    .sort((a, b) => Number(b.action === "delete") - Number(a.action === "delete"))
    .map((file) => ({
      label: `${file.action === "delete" ? "$(trash) Delete" : "$(discard) Restore"} ${label(file.path)}`,
      description: label(file.reason),
      picked: true,
      path: file.path,
    }));
  if (items.length === 0) {
    return "--yes";
  }
  const left = plan.length - items.length;
  const ticked = await vscode.window.showQuickPick(items, {
    title: undoing ? "Undo the rollback of these files?" : "Roll back these files?",
    placeHolder: `Untick a file to leave it as it is.${left ? ` Left alone already: ${left}.` : ""}`,
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!ticked?.length) {
    return undefined;
  }
  const wanted = new Set(ticked);
  const kept = items.filter((item) => !wanted.has(item));
  return ["--yes", ...kept.map((item) => `--keep="${item.path.replace(/["\\]/g, "\\$&")}"`)].join(" ");
}
