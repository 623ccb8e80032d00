// Shows what a command answered: a line as a notification, more than that as a read-only document.

import * as vscode from "vscode";
import type { Step, Worded } from "../protocol";
import { capitalized, notice, printable } from "./text";

const SCHEME = "goalward-answer";
const OPEN_VIEW: Step = { title: "Open the Goal View", command: "goalward.view.focus" };

export class Answers implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.changed.event,
    provideTextDocumentContent: (uri) => this.texts.get(uri.path),
  });

  dispose(): void {
    vscode.Disposable.from(this.provider, this.changed).dispose();
  }

  /** `folder` is where its buttons act. */
  async show(name: string, text: string, buttons: Step[] = [], folder?: string): Promise<void> {
    const long = text.trim().includes("\n");
    if (long) {
      await this.open(name, text);
    }
    if (text && (!long || buttons.length > 0)) {
      const lines = text.split("\n");
      // In doctor's output, the buttons belong to the first line that failed.
      const line = lines.find((each) => each.startsWith("✗")) ?? lines[0] ?? "";
      // Without a button, VS Code would cut the text off at one line.
      const steps = buttons.length > 0 ? buttons : [OPEN_VIEW];
      void vscode.window.showInformationMessage(notice(line), ...steps).then((step) => press(step, folder));
    }
  }

  async open(name: string, text: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/Goal ${capitalized(name)}` });
    this.texts.set(uri.path, printable(text));
    this.changed.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    // package.json gives this language wrapped lines.
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, SCHEME));
  }

  async refuse({ message, buttons = [] }: Worded, folder?: string, retry?: () => unknown): Promise<void> {
    const steps = buttons.map((step) => (step.then_retry && !retry ? { ...step, title: "Stop" } : step));
    const step = await vscode.window.showErrorMessage(notice(message), ...steps);
    // A command returns `false` if the user cancelled it, as by closing its picker.
    if ((await press(step, folder)) !== false && step?.then_retry) {
      await retry?.();
    }
  }
}

async function press(step: Step | undefined, folder: string | undefined): Promise<unknown> {
  if (step) {
    const own = step.command.startsWith("goalward.") && step !== OPEN_VIEW;
    const { text, goal } = step;
    return vscode.commands.executeCommand(step.command, ...(own ? [{ folder, text, goal }] : []));
  }
}
