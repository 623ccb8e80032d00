// The agent's changes in the diff editor. Both sides come from the checkpoints, not from the disk.

import * as vscode from "vscode";
import type { FolderGoal, Goals } from "../goals";
import type { OtherGoal } from "../protocol";
import type { Server } from "../server/server";
import { capitalized, oneLine } from "./text";

const SCHEME = "goalward-change";
const NO_CHANGE = "Goalward has no change to show for this file.";
const TITLE_CHARACTERS = 40;

/** One turn of a goal, one task of a plan, or with neither, all since the start. */
interface Part {
  turn?: number;
  task?: string;
}

export function provideVersions(server: Server, goals: Goals): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let shown = "";
  // VS Code keeps a document by its address, so it is told when a turn or a rollback has changed one.
  const following = goals.onDidChange(() => {
    const revision = JSON.stringify(
      goals
        .all()
        .map(({ status, turns, changes }) => [
          status.id,
          status.phase,
          turns.map((turn) => turn.undone_files),
          changes,
        ]),
    );
    for (const { uri } of revision === shown ? [] : vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME) {
        changed.fire(uri);
      }
    }
    shown = revision;
  });
  const provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: changed.event,
    async provideTextDocumentContent(uri) {
      const { side, ...part } = JSON.parse(uri.query);
      const file = { ...part, path: uri.path.slice(1) };
      const versions = await server.request<(string | null)[]>("goalward/vscode/versions", file);
      // Otherwise a diff that is open during a rollback would turn into an empty file.
      return versions.every((each) => each === null) ? NO_CHANGE : (versions[side] ?? "");
    },
  });
  return vscode.Disposable.from(provider, following, changed);
}

/** A finding may be about a file that the agent has not changed. Then the file itself is opened. */
export async function openChange(
  server: Server,
  goal: FolderGoal,
  { path, line, ...part }: { path: string; line?: number } & Part,
): Promise<void> {
  const options = { selection: line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined };
  if ((await changedPaths(server, goal, part)).includes(path)) {
    const title = `${oneLine(path)} (${nameOf(part) ?? "since the start"})`;
    await vscode.commands.executeCommand("vscode.diff", ...sides(goal, part, path), title, options);
  } else {
    await vscode.window.showTextDocument(vscode.Uri.joinPath(goal.folder.uri, path), options);
  }
}

/** Returns whether there were any. */
export async function openChanges(server: Server, goal: FolderGoal, part: Part = {}): Promise<boolean> {
  const paths = await changedPaths(server, goal, part);
  if (paths.length > 1) {
    const files = paths.map((path) => [
      vscode.Uri.joinPath(goal.folder.uri, path),
      ...sides(goal, part, path),
    ]);
    await vscode.commands.executeCommand(
      "vscode.changes",
      capitalized(nameOf(part) ?? `changes: ${oneLine(goal.status.objective ?? "", TITLE_CHARACTERS)}`),
      files,
    );
  } else if (paths[0]) {
    await openChange(server, goal, { path: paths[0], ...part });
  }
  return paths.length > 0;
}

/** For a goal that no open folder shows. Returns whether it has changed anything. */
export async function openChangesOf(server: Server, goal: OtherGoal): Promise<boolean> {
  const paths = await server.request<string[]>("goalward/vscode/changed", { goal: goal.id });
  // The time makes the addresses new, since VS Code would reuse the documents of an earlier diff.
  const asked = { goal: goal.id, at: Date.now() };
  const files = paths.map((path) => [
    vscode.Uri.joinPath(vscode.Uri.file(goal.folder), path),
    ...addresses(asked, path),
  ]);
  const what = goal.worktree && !goal.spare ? "To merge" : "Changes";
  const title = `${what}: ${oneLine(goal.objective ?? "", TITLE_CHARACTERS)}`;
  if (files.length > 0) {
    await vscode.commands.executeCommand("vscode.changes", title, files);
  }
  return files.length > 0;
}

function nameOf({ turn, task }: Part): string | undefined {
  return task ? `task ${oneLine(task)}` : turn ? `turn ${turn}` : undefined;
}

async function changedPaths(server: Server, goal: FolderGoal, { turn, task }: Part): Promise<string[]> {
  return turn
    ? (goal.turns.find(({ number }) => number === turn)?.files.map(({ path }) => path) ?? [])
    : server.request<string[]>("goalward/vscode/changed", { folder: `${goal.folder.uri}`, task });
}

function sides({ folder }: FolderGoal, { turn, task }: Part, path: string): vscode.Uri[] {
  return addresses({ folder: folder.uri.toString(), turn, task }, path);
}

function addresses(asked: object, path: string): vscode.Uri[] {
  return [0, 1].map((side) => {
    const query = JSON.stringify({ ...asked, side });
    return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
  });
}
