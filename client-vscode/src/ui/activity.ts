// An agent's messages and tool calls, streamed into an output channel.

import * as vscode from "vscode";
import type { Goals } from "../goals";
import { type Activity, isEditorChat } from "../protocol";
import type { Server } from "../server/server";
import { oneLine, printable } from "./text";

export class AgentActivity implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel("Goal Agent");
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly toolCalls = new Map<string, string>();
  private readonly subscription: vscode.Disposable;
  private midLine = false;

  constructor(server: Server, goals: Goals) {
    server.onNotification<Activity>("goalward/activity", (activity) => this.take(activity));
    this.subscription = goals.onDidChangeStatus(({ goal: { status, folder }, before }) => {
      if (status.phase === "working" && before?.phase !== "working") {
        this.toolCalls.delete(status.folder);
        this.line(`\n── ${folder.name}, turn ${status.turn_number} ──`);
      }
      // An agent other than chat has no window of its own.
      if (status.status === "active" && status.id !== before?.id && !isEditorChat(status.agent)) {
        this.show();
      }
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.channel, this.changed, this.subscription).dispose();
  }

  show(): void {
    this.channel.show(true);
  }

  /** The running turn's latest tool call. */
  latest(folder: string): string | undefined {
    return this.toolCalls.get(folder);
  }

  private take({ folder, kind, text }: Activity): void {
    if (kind === "message") {
      this.channel.append(printable(text));
      this.midLine = !text.endsWith("\n");
    } else if (kind === "tool") {
      this.line(`▸ ${oneLine(text)}`);
      this.toolCalls.set(folder, text);
      this.changed.fire();
    }
  }

  private line(text: string): void {
    this.channel.appendLine(this.midLine ? `\n${text}` : text);
    this.midLine = false;
  }
}
