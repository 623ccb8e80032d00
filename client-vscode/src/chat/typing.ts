// Waking a chat takes the keyboard focus. This keeps that from swallowing what the user is typing.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const PAUSE_MILLISECONDS = 2000;
const LONGEST_WAIT_MILLISECONDS = 30_000;
const AT_WORK_MILLISECONDS = 20_000;
const FOCUS_MILLISECONDS = 400;

export class Typing implements vscode.Disposable {
  private last: { editor: vscode.TextEditor; at: number } | undefined;
  private readonly subscription = vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
    if (kind === vscode.TextEditorSelectionChangeKind.Keyboard && textEditor.viewColumn) {
      this.last = { editor: textEditor, at: Date.now() };
    }
  });

  dispose(): void {
    this.subscription.dispose();
  }

  /** Waits for a pause in the typing. The result gives the focus back to the editor that had it. */
  async pause(): Promise<() => void> {
    const deadline = Date.now() + LONGEST_WAIT_MILLISECONDS;
    while (this.quietFor() < PAUSE_MILLISECONDS && Date.now() < deadline) {
      await sleep(PAUSE_MILLISECONDS - this.quietFor());
    }
    const editor = this.quietFor() < AT_WORK_MILLISECONDS ? this.last?.editor : undefined;
    return () => {
      if (editor && !editor.document.isClosed) {
        setTimeout(
          () => vscode.window.showTextDocument(editor.document, editor.viewColumn),
          FOCUS_MILLISECONDS,
        );
      }
    };
  }

  private quietFor(): number {
    return Date.now() - (this.last?.at ?? 0);
  }
}
