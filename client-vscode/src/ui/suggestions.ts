// In Markdown, VS Code suggests nothing while a word is typed. In a goal file, a path or a flag should be.
// Nothing in that list is selected, so Tab and Enter keep their meaning: package.json's default for
// `editor.suggest.selectionMode` sees to it, for every list that no trigger character opened.

import * as vscode from "vscode";
import { CompletionItemKind, type CompletionList } from "vscode-languageclient/node";
import type { Server } from "../server/server";

const GOAL_FILE = /[/.]goal\.md$/i;

export function suggestAsTyped(server: Server): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges: [typed], reason }) => {
    const isCurrent = () => document === vscode.window.activeTextEditor?.document;
    if (
      !GOAL_FILE.test(document.uri.path) ||
      !isCurrent() ||
      reason ||
      !/^[\p{L}_./-]$/u.test(typed?.text ?? "")
    ) {
      return;
    }
    const { version } = document;
    const { line, character } = document.positionAt((typed?.rangeOffset ?? 0) + 1);
    const params = { textDocument: { uri: `${document.uri}` }, position: { line, character } };
    const found = await server
      .request<CompletionList | null>("textDocument/completion", params)
      .catch(() => null);
    // A field's name would pop up over ordinary prose.
    const wanted = found?.items.some(({ kind }) => kind !== CompletionItemKind.Field);
    if (wanted && isCurrent() && document.version === version) {
      await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  });
}
