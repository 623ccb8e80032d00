// VS Code tells an extension what a chat holds only through its export command.

import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import type { ExportedChat } from "../localChat/requestState";

let exported = 0;

/** Exports the chat that had the focus last. `scratch` is a folder for the export's file. */
export async function focusedChat(scratch: string): Promise<ExportedChat> {
  const file = join(scratch, `chat-${exported++}.json`);
  try {
    await vscode.commands.executeCommand("workbench.action.chat.export", vscode.Uri.file(file));
    return JSON.parse(await readFile(file, "utf8"));
  } catch {
    return {}; // no chat is open
  } finally {
    await rm(file, { force: true });
  }
}
