// The chat panel follows a goal into its next conversation. Opening a chat takes the keyboard focus, so that
// waits until the user cannot be typing.

import * as vscode from "vscode";
import type { Server } from "../server/server";
import { focusedChat } from "./exported";
import { onDidOpenChat, openChat } from "./hostChats";

/** VS Code calls its window active for up to this long after the last key or click. */
const STAYS_ACTIVE_MILLISECONDS = 70_000;
const CHAT_INPUT = "chatSessionInput";
/** The label of the attachment on each of Goalward's prompts. */
const BRIEF_LABEL = "Goal and evidence";

export class Following implements vscode.Disposable {
  private owed: string | undefined;
  /** When the user last left the focus in the chat's input. It is 0 once they have been seen elsewhere. */
  private inChatAt = 0;
  private wasInEditor = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    server: Server,
    private readonly scratch: string,
  ) {
    server.onNotification<{ chat: string }>("goalward/vscode/moved", ({ chat }) => {
      this.owed = chat;
      void this.follow();
    });
    this.subscriptions = [
      onDidOpenChat(() => this.userIsInChat()),
      vscode.window.onDidChangeWindowState(() => this.follow()),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        if (kind && textEditor.viewColumn) {
          this.userIsInEditor();
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === CHAT_INPUT) {
          this.userIsInChat();
          void this.follow();
        }
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private userIsInChat(): void {
    this.inChatAt = Date.now();
    this.wasInEditor = false;
  }

  private userIsInEditor(): void {
    this.inChatAt = 0;
    this.wasInEditor = true;
  }

  private async follow(): Promise<void> {
    if (!this.owed || this.mayBeTyping()) {
      return;
    }
    const showsTheGoal = JSON.stringify(await focusedChat(this.scratch)).includes(BRIEF_LABEL);
    const chat = this.owed;
    if (!chat || this.mayBeTyping()) {
      return;
    }
    this.owed = undefined;
    if (showsTheGoal) {
      const { wasInEditor } = this;
      await openChat(chat);
      if (wasInEditor) {
        await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
        this.userIsInEditor();
      }
    }
  }

  /** Typing in a terminal cannot be seen, so an active window counts, unless the activity was in the chat. */
  private mayBeTyping(): boolean {
    const { active, focused } = vscode.window.state;
    const inChat = Date.now() - this.inChatAt < STAYS_ACTIVE_MILLISECONDS;
    const hasDraft = vscode.workspace.textDocuments.some(
      (document) => document.uri.scheme === CHAT_INPUT && document.getText().trim(),
    );
    return hasDraft || (active && focused && !(inChat && vscode.window.terminals.length === 0));
  }
}
