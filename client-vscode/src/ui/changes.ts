// The agent's changes in the diff editor. Both sides come from the checkpoints, not from the disk.

import * as vscode from "vscode";
import type { FolderGoal } from "../goals";
import type { Server } from "../server/server";
import { oneLine } from "./text";

const SCHEME = "goalward-change";

export function provideVersions(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const { folder, turn, side } = JSON.parse(uri.query);
      const file = { folder, turn, path: uri.path.slice(1) };
      return (await server.request<(string | null)[]>("goalward/vscode/versions", file))[side] ?? "";
    },
  });
}

export async function openChange(goal: FolderGoal, turn: number | null, path: string): Promise<void> {
  const title = `${oneLine(path)} (${turn ? `turn ${turn}` : "since the start"})`;
  await vscode.commands.executeCommand("vscode.diff", ...sides(goal, turn, path), title);
}

/** Those of one turn, or with `null` all since the start. Returns whether there were any. */
export async function openChanges(goal: FolderGoal, turn: number | null): Promise<boolean> {
  const turns = goal.turns.filter(({ number }) => turn === null || number === turn);
  const [first, ...others] = new Set(turns.flatMap(({ files }) => files.map(({ path }) => path)));
  if (first === undefined) {
    return false;
  }
  if (others.length === 0) {
    await openChange(goal, turn, first);
  } else {
    const files = [first, ...others].map((path) => [
      vscode.Uri.joinPath(goal.folder.uri, path),
      ...sides(goal, turn, path),
    ]);
    await vscode.commands.executeCommand(
      "vscode.changes",
      turn ? `Turn ${turn}` : "The goal's changes",
      files,
    );
  }
  return true;
}

function sides({ folder, status, turns }: FolderGoal, turn: number | null, path: string): vscode.Uri[] {
  // VS Code keeps a document by its address, so that must change when the content may have.
  const revision = `${status.id} ${turns.length}`;
  return [0, 1].map((side) => {
    const query = JSON.stringify({ folder: folder.uri.toString(), turn, side, revision });
    return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
  });
}
