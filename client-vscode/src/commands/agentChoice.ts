import * as vscode from "vscode";
import { setUserSetting, userSetting } from "../configuration";
import { CHAT_AGENT, HOST_AGENT, isEditorChat } from "../protocol";
import { notice } from "../ui/text";

const CHOICES = [
  {
    label: "VS Code's chat",
    detail: "Works in a chat, with that chat's model and permissions",
    command: HOST_AGENT,
  },
  {
    label: "Copilot CLI",
    detail: "Also works in a remote window. Needs `copilot` on PATH",
    command: "copilot",
  },
  {
    label: "VS Code's Local agent",
    detail: "The older chat agent, driven through hooks",
    command: CHAT_AGENT,
  },
  { label: "An ACP agent…", detail: "opencode, Codex, Gemini CLI, Qwen Code or any other" },
];

export async function chooseAgent(): Promise<void> {
  const picked = await vscode.window.showQuickPick(CHOICES, { title: "Which agent works on goals?" });
  const current = userSetting("agent.command");
  if (picked?.command !== undefined) {
    await use(picked.command, picked.label);
  } else if (picked) {
    const command = await vscode.window.showInputBox({
      title: "The agent's name, or the command that starts it",
      placeHolder: "opencode",
      value: isEditorChat(current) ? undefined : current,
    });
    if (command?.trim()) {
      await use(command.trim(), command.trim());
    }
  }
}

async function use(command: string, name: string): Promise<void> {
  await setUserSetting("agent.command", command);
  void vscode.window.showInformationMessage(notice(`New goals use ${name}. A goal keeps the agent it has.`));
}
