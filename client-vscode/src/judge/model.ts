// Lends one of the editor's models to the server, as the judge.

import * as vscode from "vscode";
import { userSetting } from "../configuration";
import type { Server } from "../server/server";
import { messageOf } from "../ui/text";
import { modelKey, ranked } from "./ranking";

interface Prompt {
  instructions: string;
  question: string;
}

type Answer = { text: string } | { error: string; permanent: boolean };

export async function editorModels(): Promise<vscode.LanguageModelChat[]> {
  return ranked(await vscode.lm.selectChatModels());
}

export function lendModel(server: Server, log: vscode.LogOutputChannel): void {
  server.onRequest<Prompt>("goalward/vscode/complete", async (prompt, token): Promise<Answer> => {
    const chosen = userSetting("editorModel");
    const model = (await editorModels()).find((model) => !chosen || modelKey(model) === chosen);
    if (!model) {
      const which = chosen ? `the model ${chosen}` : "a model";
      return { error: `VS Code does not offer ${which}. Run "Goal: Choose Judge".`, permanent: true };
    }
    log.info(`Asking ${modelKey(model)}`);
    try {
      return { text: await complete(model, prompt, token) };
    } catch (error) {
      const permanent = error instanceof vscode.LanguageModelError && error.code === "NoPermissions";
      return { error: `${model.name}: ${messageOf(error)}`, permanent };
    }
  });
}

async function complete(
  model: vscode.LanguageModelChat,
  { instructions, question }: Prompt,
  token: vscode.CancellationToken,
): Promise<string> {
  // The stable API has no system role.
  const messages = [instructions, question].map((text) => vscode.LanguageModelChatMessage.User(text));
  const justification = "Goalward asks a model whether your goal has been met.";
  const response = await model.sendRequest(messages, { justification }, token);
  let text = "";
  for await (const piece of response.text) {
    text += piece;
  }
  return text;
}
