// The chats on VS Code's Agent Host. The server drives them; this only picks one and shows one.

import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import type { Server } from "../server/server";
import { label } from "../ui/text";

interface ListedChat {
  id: string;
  title: string;
  modified: string;
}

const opened = new vscode.EventEmitter<void>();
export const onDidOpenChat = opened.event;

/** Where this editor publishes its host. Storage is under `User`, at a depth that depends on the profile. */
export function userDataFolder(storage: string): string {
  let folder = storage;
  while (basename(folder) !== "User" && dirname(folder) !== folder) {
    folder = dirname(folder);
  }
  return dirname(folder);
}

export async function pickChat(server: Server, folder: vscode.WorkspaceFolder): Promise<string | undefined> {
  const chats = await server.request<ListedChat[]>("goalward/vscode/chats", { folder: `${folder.uri}` });
  const items = chats.map(({ id, title, modified }) => ({
    label: label(title || "Untitled"),
    description: new Date(modified).toLocaleString(),
    id,
  }));
  const fresh = { label: "$(add) A new chat", id: "" };
  const placeHolder = "The goal uses that chat's model and permissions. Busy chats are not listed";
  const options = { title: "In which chat?", placeHolder, ignoreFocusOut: true };
  return (await vscode.window.showQuickPick([...items, fresh], options))?.id;
}

/** False if the folder's goal, or that task of its plan, has no chat on the host. */
export async function showChat(
  server: Server,
  folder: vscode.WorkspaceFolder,
  task?: string,
): Promise<boolean> {
  const session = await server.request<string | null>("goalward/vscode/chat", {
    folder: `${folder.uri}`,
    task,
  });
  if (session) {
    await openChat(session);
  }
  return Boolean(session);
}

/** Opens the session in the chat panel, which takes the focus. */
export async function openChat(session: string): Promise<void> {
  const { scheme, path } = vscode.Uri.parse(session);
  const link = vscode.Uri.from({ scheme: "agent-host-session", authority: scheme, path });
  await vscode.commands.executeCommand("vscode.open", link);
  opened.fire();
}
