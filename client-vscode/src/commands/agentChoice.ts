import * as vscode from "vscode";
import { setUserSetting, userSetting } from "../configuration";
import { CHAT_AGENT } from "../protocol";
import { notice } from "../ui/text";

export async function chooseAgent(): Promise<void> {
  const chat = {
    label: "VS Code's chat agent",
    detail: "Works in a chat, with that chat's model and approvals",
  };
  const acp = { label: "An ACP agent…", detail: "opencode, Codex, Gemini CLI, Qwen Code or any other" };
  const picked = await vscode.window.showQuickPick([chat, acp], { title: "Which agent works on goals?" });
  const current = userSetting("agent.command");
  const command =
    picked === acp
      ? await vscode.window.showInputBox({
          title: "The agent's name, or the command that starts it",
          placeHolder: "opencode",
          value: current === CHAT_AGENT ? undefined : current,
        })
      : picked && CHAT_AGENT;
  if (command?.trim()) {
    await setUserSetting("agent.command", command.trim());
    const name = picked === chat ? chat.label : command.trim();
    void vscode.window.showInformationMessage(
      notice(`New goals use ${name}. A goal keeps the agent it has.`),
    );
  }
}
