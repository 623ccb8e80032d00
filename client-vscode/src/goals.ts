// The server's latest report of each folder's goal. Every view reads it from here.

import { realpathSync } from "node:fs";
import * as vscode from "vscode";
import type { GoalRecord, Status } from "./protocol";
import type { Server } from "./server/server";

export interface FolderGoal extends GoalRecord {
  folder: vscode.WorkspaceFolder;
}

export interface Change {
  goal: FolderGoal;
  before: Status | undefined;
}

export class Goals implements vscode.Disposable {
  private readonly byFolder = new Map<string, FolderGoal>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly statusChanged = new vscode.EventEmitter<Change>();
  readonly onDidChange = this.changed.event;
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    server.onNotification<Status>("goalward/status", (status) => this.take(status));
    this.subscriptions = [
      this.changed,
      this.statusChanged,
      server.onDidChangeState(() => this.reload()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed.fire()),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  of(folder: vscode.WorkspaceFolder): FolderGoal | undefined {
    return this.byFolder.get(folder.uri.toString());
  }

  /** The folders that have a goal to show. */
  all(): FolderGoal[] {
    return folders()
      .flatMap((folder) => this.of(folder) ?? [])
      .filter(({ status }) => status.status !== "none" && status.status !== "cleared");
  }

  /** An unfinished goal comes before a finished one, and then the active editor's folder comes first. */
  foremost(): FolderGoal | undefined {
    const rank = (goal: FolderGoal) =>
      (goal.status.status === "done" ? 2 : 0) + (goal.folder.index === activeFolder()?.index ? 0 : 1);
    return this.all().sort((a, b) => rank(a) - rank(b))[0];
  }

  private reload(): void {
    this.byFolder.clear();
    this.changed.fire();
    for (const folder of this.server.state === "running" ? folders() : []) {
      void this.fetch(folder);
    }
  }

  private take(status: Status): void {
    const folder = folders().find((folder) => resolved(folder) === vscode.Uri.file(status.folder).fsPath);
    if (!folder) {
      return;
    }
    const known = this.of(folder);
    const goal = known?.status.id === status.id ? { ...known, status } : { folder, status, turns: [] };
    this.byFolder.set(folder.uri.toString(), goal);
    this.changed.fire();
    this.statusChanged.fire({ goal, before: known?.status });
    void this.fetch(folder);
  }

  private async fetch(folder: vscode.WorkspaceFolder): Promise<void> {
    const key = folder.uri.toString();
    const record = await this.server.request<GoalRecord>("goalward/goal", { folder: key }).catch(() => {});
    if (record) {
      // Only notifications change a known status, so that every change is announced.
      this.byFolder.set(key, { ...record, folder, status: this.of(folder)?.status ?? record.status });
      this.changed.fire();
    }
  }
}

export function folders(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
}

export function activeFolder(): vscode.WorkspaceFolder | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && vscode.workspace.getWorkspaceFolder(uri);
}

/** The server names a folder by its real path. */
function resolved(folder: vscode.WorkspaceFolder): string {
  try {
    return vscode.Uri.file(realpathSync.native(folder.uri.fsPath)).fsPath;
  } catch {
    return folder.uri.fsPath;
  }
}
