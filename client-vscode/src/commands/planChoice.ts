// "Run Plan": which file, that it is saved, and where it runs.

import * as vscode from "vscode";
import type { CommandArguments } from "../protocol";
import { label } from "../ui/text";
import { PLACES } from "./newGoal";

const LIKELY =
  "**/{*[Pp][Ll][Aa][Nn]*.md,*[Tt][Aa][Ss][Kk][Ss].md,[Tt][Oo][Dd][Oo].md,plans/*.md," +
  "prd.json,tasks/tasks.json,feature_list.json,issues.jsonl}";
const MOST = 50;

/**
 * The plan's URI, or `undefined` if the user cancels. It is saved first, since it is run as it is on disk.
 */
export async function savedPlan(given: string | undefined): Promise<string | undefined> {
  const uri = given ? vscode.Uri.parse(given) : await pickPlan();
  const open = vscode.workspace.textDocuments.find((document) => `${document.uri}` === `${uri}`);
  return uri && (!open?.isDirty || (await open.save())) ? `${uri}` : undefined;
}

export async function pickWayToRun(): Promise<CommandArguments | undefined> {
  const here = { label: "In this window", detail: "It edits your files while you watch", place: {} };
  const places = [here, ...PLACES];
  const committing = places.map(({ label, place }) => ({
    label: `${label}, with commits`,
    place: { ...place, commit: true },
  }));
  const heading = { label: "a commit for each task", kind: vscode.QuickPickItemKind.Separator, place: {} };
  const options = { title: "Run the plan where?", ignoreFocusOut: true };
  return (await vscode.window.showQuickPick([...places, heading, ...committing], options))?.place;
}

async function pickPlan(): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const found = await vscode.workspace.findFiles(LIKELY, "**/{node_modules,.venv,.git}/**", MOST);
  const first = active?.scheme === "file" && /\.(md|json)$/i.test(active.path) ? [active] : [];
  const others = found
    .filter((uri) => `${uri}` !== `${active}`)
    .sort((a, b) => a.path.length - b.path.length);
  const items = [...first, ...others].map((uri) => ({
    label: label(vscode.workspace.asRelativePath(uri)),
    uri: uri as vscode.Uri | undefined,
  }));
  const picked = await vscode.window.showQuickPick([...items, { label: "Another file…", uri: undefined }], {
    title: "Run which plan?",
    ignoreFocusOut: true,
  });
  return picked && (picked.uri ?? (await vscode.window.showOpenDialog({ title: "Run a plan" }))?.[0]);
}
