import * as vscode from "vscode";
import { setUserSetting, userSetting } from "../configuration";
import { CHAT_AGENT, HOST_AGENT, isEditorChat } from "../protocol";
import type { Server } from "../server/server";
import { label, notice } from "../ui/text";
import { type Problems, validation } from "./inputs";

interface KnownAgent {
  name: string;
  program: string | null;
  install: string;
}

type Item = vscode.QuickPickItem & { command?: string; install?: string };

const CHATS: Item[] = [
  { label: "VS Code's chat", description: "with that chat's model and permissions", command: HOST_AGENT },
  { label: "VS Code's Local agent", description: "the older chat agent", command: CHAT_AGENT },
];
const ANOTHER: Item = { label: "An ACP agent…", description: "by the command that starts it" };

/** Returns whether an agent was chosen. With `name`, a button has already made the choice. */
export async function chooseAgent(server: Server, name?: string): Promise<boolean> {
  const picked = name ? { name, command: name } : await pickAgent(server, "Which agent works on goals?");
  if (picked) {
    await setUserSetting("agent.command", picked.command);
    await server.sendSettings(); // the goal that was refused is set next
    const text = `New goals use ${picked.name}. A goal keeps the agent it has.`;
    void vscode.window.showInformationMessage(notice(text));
  }
  return picked !== undefined;
}

export async function pickAgent(
  server: Server,
  title: string,
): Promise<{ name: string; command: string } | undefined> {
  const known = await server.request<KnownAgent[]>("goalward/vscode/agents", {});
  const present = await server.request<string[]>("goalward/vscode/chatAgents", {});
  const chats = CHATS.filter(({ command = "" }) => present.includes(command));
  const section = (label: string, items: Item[]) =>
    items.length ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  const installed = known.flatMap(({ name, program }) =>
    program ? [{ label: name, description: label(program), command: name }] : [],
  );
  const missing = known.flatMap(({ name, program, install }) =>
    program ? [] : [{ label: name, description: install, install }],
  );
  const items = [...chats, ...section("installed", installed), ANOTHER, ...section("not installed", missing)];
  const picked = await vscode.window.showQuickPick<Item>(items, { title });
  if (picked?.install) {
    const text = `${picked.label} is not installed. Run "${picked.install}", then choose it again.`;
    const { install } = picked;
    void vscode.window
      .showInformationMessage(text, "Copy the Command")
      .then((copy) => copy && vscode.env.clipboard.writeText(install));
    return undefined;
  }
  const command = picked === ANOTHER ? await typedCommand(server) : picked?.command;
  return picked && command ? { name: picked === ANOTHER ? command : picked.label, command } : undefined;
}

async function typedCommand(server: Server): Promise<string | undefined> {
  const current = userSetting("agent.command");
  const command = await vscode.window.showInputBox({
    title: "The agent's name, or the command that starts it",
    placeHolder: "goose acp",
    value: isEditorChat(current) ? undefined : current,
    ignoreFocusOut: true,
    validateInput: async (text) =>
      text.trim() ? validation(await server.request<Problems>("goalward/vscode/checkAgent", { text })) : null,
  });
  return command?.trim();
}
