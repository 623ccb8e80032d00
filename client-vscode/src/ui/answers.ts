// Shows what a command answered: a line as a notification, more than that as a read-only document.

import * as vscode from "vscode";
import { capitalized, notice, printable } from "./text";

const SCHEME = "goalward-answer";
const REMEDIES: Record<string, string> = {
  "Manage Language Models": "workbench.action.chat.manage",
  "Choose Agent": "goalward.chooseAgent",
  "Choose Judge": "goalward.chooseJudge",
  "Restart Server": "goalward.restart",
  "Show Log": "goalward.showLog",
};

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

  async show(name: string, text: string): Promise<void> {
    if (text.trim().includes("\n")) {
      const uri = vscode.Uri.from({ scheme: SCHEME, path: `/Goal ${capitalized(name)}` });
      this.texts.set(uri.path, printable(text));
      this.changed.fire(uri);
      const document = await vscode.workspace.openTextDocument(uri);
      // package.json gives this language wrapped lines.
      await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, SCHEME));
    } else if (text) {
      // Without a button, VS Code would cut the text off at one line.
      void vscode.window
        .showInformationMessage(notice(text), "Open the Goal View")
        .then((picked) => picked && vscode.commands.executeCommand("goalward.view.focus"));
    }
  }

  /** A new goal answers with more than its status only if it has replaced an unfinished one. */
  offerGoingBack(text: string, folder: string): void {
    if (text.startsWith("Replacing")) {
      void vscode.window
        .showInformationMessage(notice(text), "Go Back")
        .then((picked) => picked && vscode.commands.executeCommand("goalward.back", { folder }));
    }
  }

  /** A command that the message names in quotes gets a button. */
  async refuse(text: string): Promise<void> {
    const named = Object.keys(REMEDIES).filter((title) => text.includes(`: ${title}"`));
    if (text.includes("Copilot CLI") && !named.includes("Choose Agent")) {
      named.push("Choose Agent");
    }
    const picked = await vscode.window.showErrorMessage(notice(text), ...named);
    if (picked) {
      await vscode.commands.executeCommand(`${REMEDIES[picked]}`);
    }
  }
}
