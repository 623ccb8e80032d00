// The editor's language-model API. Editors that are built on VS Code leave out parts of it, or let them
// throw, and goals still run there with an ACP agent.

import * as vscode from "vscode";

export async function chatModels(): Promise<vscode.LanguageModelChat[]> {
  try {
    return await vscode.lm.selectChatModels();
  } catch {
    return [];
  }
}

/** Registers something with that API, if this editor lets it. */
export function withLanguageModels(
  register: () => vscode.Disposable,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  try {
    return vscode.Disposable.from(register());
  } catch (error) {
    log.info(`This editor lacks part of the language-model API: ${error}`);
    return vscode.Disposable.from();
  }
}
