// Sends to a Local chat, watches it and cancels it. VS Code has only internal commands for these, which all
// act on the chat that had the focus last; every use of them is in this file, or in its `focusedChat`.

import * as vscode from "vscode";
import { focusedChat } from "../chat/exported";
import { chatModels } from "../languageModels";
import type { RequestState } from "../protocol";
import type { Server } from "../server/server";
import type { Focus } from "./focus";
import { type ChatResult, isChat, stateOfExports, stateOfResult } from "./requestState";

const run = vscode.commands.executeCommand;
/** Older editors have a Local agent too, but Goalward's hooks and commands were never tried on it. */
const OLDEST = "1.133";
const NEEDED_SETTINGS = {
  "chat.disableAIFeatures": false,
  "chat.useHooks": true,
  "chat.plugins.enabled": true,
};

export class Chat {
  constructor(
    server: Server,
    private readonly scratch: string,
    focus: Focus,
  ) {
    type Message = { conversation: string; text: string };
    server.onRequest("goalward/vscode/obstacle", obstacle);
    server.onRequest<{ ask: boolean }>(
      "goalward/vscode/mayTakeFocus",
      ({ ask }) => focus.mayTake() || (ask && focus.granted()),
    );
    server.onRequest<Message>("goalward/vscode/send", (sent) => this.send(sent.conversation, sent.text));
    server.onRequest<Message>("goalward/vscode/look", (sent) => this.look(sent.conversation, sent.text));
    server.onRequest<Message>("goalward/vscode/cancel", (sent) => this.cancel(sent.conversation, sent.text));
  }

  private async send(conversation: string | null, query: string): Promise<RequestState> {
    await (conversation ? this.focus(conversation) : run("workbench.action.chat.newLocalChat"));
    const options = { query, mode: "agent", preserveInput: true, blockOnResponse: true };
    return stateOfResult(await run<ChatResult | undefined>("workbench.action.chat.open", options));
  }

  private async look(conversation: string, text: string): Promise<RequestState> {
    const latest = async () => {
      const chat = await focusedChat(this.scratch);
      return isChat(chat, conversation, text) ? chat.requests?.at(-1) : undefined;
    };
    const first = await latest();
    const second = first?.timeSpentWaiting ? await latest() : first;
    return first && second ? stateOfExports(first, second) : { kind: "unknown" };
  }

  private async cancel(conversation: string, text: string): Promise<void> {
    await this.focus(conversation, text);
    await run("workbench.action.chat.cancel");
  }

  private async focus(conversation: string, text?: string): Promise<void> {
    if (!isChat(await focusedChat(this.scratch), conversation, text)) {
      const id = Buffer.from(conversation).toString("base64url");
      await run("vscode.open", vscode.Uri.parse(`vscode-chat-session://local/${id}`));
    }
  }
}

export async function hasLocalChat(): Promise<boolean> {
  const commands = await vscode.commands.getCommands();
  const isRecent = vscode.version.localeCompare(OLDEST, "en", { numeric: true }) >= 0;
  return isRecent && commands.includes("workbench.action.chat.newLocalChat");
}

export function requestLimit(): number {
  return vscode.workspace.getConfiguration().get("chat.agent.maxRequests", 25);
}

/** Why the Local agent cannot work, with the kinds of remedy that the server words. */
async function obstacle(): Promise<{ text: string; remedies: string[] } | null> {
  for (const [key, needed] of Object.entries(NEEDED_SETTINGS)) {
    if (vscode.workspace.getConfiguration().get(key, needed) !== needed) {
      const text = `VS Code's Local agent cannot work on a goal until the setting ${key} is ${needed}.`;
      return { text, remedies: ["choose_agent"] };
    }
  }
  if ((await chatModels()).length === 0) {
    // The chat on screen may have models all the same, on a host that an older server does not publish.
    const text = vscode.env.remoteName
      ? "VS Code's Local agent has no model. In a remote window, Goalward reaches the other agents from VS Code 1.151 on."
      : "VS Code's chat has no model.";
    return { text, remedies: ["sign_in", "choose_agent"] };
  }
  return null;
}
