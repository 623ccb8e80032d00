// Waking a Local chat takes the keyboard focus, and an extension cannot see typing in a terminal or a chat.
// So a chat is woken only when the user has just asked for it, or is away from the window.

import * as vscode from "vscode";

const INVITATION_MILLISECONDS = 3000;
const CONTINUE = "Continue Now";
const QUESTION =
  "The goal is ready to go on, which moves the focus to its chat. It waits while you work here.";

export class Focus implements vscode.Disposable {
  private invitedAt = 0;
  private commands = 0;
  private readonly invited = new vscode.EventEmitter<void>();
  private readonly typing = vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
    if (kind === vscode.TextEditorSelectionChangeKind.Keyboard && textEditor.viewColumn) {
      this.invitedAt = 0;
    }
  });

  dispose(): void {
    vscode.Disposable.from(this.typing, this.invited).dispose();
  }

  /** The user has given a command that may start a turn, and expects the chat. */
  async inviting<Result>(command: Promise<Result>): Promise<Result> {
    this.commands++;
    try {
      return await command;
    } finally {
      this.commands--;
      this.invitedAt = Date.now();
      this.invited.fire();
    }
  }

  mayTake(): boolean {
    const { active, focused } = vscode.window.state;
    return !(active && focused) || this.commands > 0 || Date.now() - this.invitedAt < INVITATION_MILLISECONDS;
  }

  /** Asks, and resolves once the user agrees or has left. */
  async granted(): Promise<true> {
    const listeners: vscode.Disposable[] = [];
    await new Promise<void>((resolve) => {
      const look = () => this.mayTake() && resolve();
      listeners.push(vscode.window.onDidChangeWindowState(look), this.invited.event(look));
      void vscode.window.showWarningMessage(QUESTION, CONTINUE).then((picked) => picked && resolve());
    });
    vscode.Disposable.from(...listeners).dispose();
    return true;
  }
}
