// The server's latest report of the goals that no open folder shows.

import * as vscode from "vscode";
import type { OtherGoal } from "./protocol";
import type { Server } from "./server/server";

export class OtherGoals implements vscode.Disposable {
  /** Those of this window's folders come first. */
  all: OtherGoal[] = [];
  private readonly changed = new vscode.EventEmitter<OtherGoal[]>();
  /** The event carries the goals as they were before the change. */
  readonly onDidChange = this.changed.event;
  private readonly restarting: vscode.Disposable;

  constructor(server: Server) {
    server.onNotification<{ goals: OtherGoal[] }>("goalward/vscode/otherGoals", ({ goals }) =>
      this.take(goals),
    );
    this.restarting = server.onDidChangeState((state) => state === "running" || this.take([]));
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, this.restarting).dispose();
  }

  withId(id: string): OtherGoal | undefined {
    return this.all.find((goal) => goal.id === id);
  }

  private take(goals: OtherGoal[]): void {
    const before = this.all;
    this.all = goals.sort((a, b) => Number(b.here) - Number(a.here));
    this.changed.fire(before);
  }
}
