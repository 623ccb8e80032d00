// Lends one of the editor's models to the server, as the judge.

import * as vscode from "vscode";
import { userSetting } from "../configuration";
import { chatModels } from "../languageModels";
import type { Server } from "../server/server";
import { messageOf } from "../ui/text";
import { modelKey, ranked } from "./ranking";

interface Prompt {
  instructions: string;
  question: string;
}

type Answer = { text: string } | { error: string; permanent: boolean; share?: number };

const JUSTIFICATION = "Goalward asks a model whether your goal has been met. Each verdict is one request.";
const MARGIN = 0.9; // the count leaves out what the provider wraps around the messages

export async function editorModels(): Promise<vscode.LanguageModelChat[]> {
  return ranked(await chatModels());
}

async function judgingModel(): Promise<vscode.LanguageModelChat | undefined> {
  const chosen = userSetting("editorModel");
  return (await editorModels()).find((model) => !chosen || modelKey(model) === chosen);
}

export function lendModel(
  server: Server,
  access: vscode.LanguageModelAccessInformation,
  log: vscode.LogOutputChannel,
): void {
  // VS Code asks for consent only with a request, so a tiny one is sent while the user is still here.
  server.onNotification("goalward/vscode/modelWanted", async () => {
    const model = await judgingModel();
    if (model && access.canSendRequest(model) !== true) {
      await complete(model, ["Answer with OK."]).catch((error) => log.warn(messageOf(error)));
    }
  });
  server.onRequest<Prompt>("goalward/vscode/complete", async (prompt, token): Promise<Answer> => {
    const chosen = userSetting("editorModel");
    const model = await judgingModel();
    if (!model) {
      const which = chosen ? `the model ${chosen}` : "a model";
      return { error: `VS Code does not offer ${which}.`, permanent: true };
    }
    log.info(`Asking ${modelKey(model)}`);
    try {
      const tokens = await model.countTokens(prompt.instructions + prompt.question, token);
      if (tokens > model.maxInputTokens * MARGIN) {
        const error = `${model.name} takes ${model.maxInputTokens} tokens, and the question has ${tokens}.`;
        return { error, permanent: false, share: (model.maxInputTokens * MARGIN ** 2) / tokens };
      }
      return { text: await complete(model, [prompt.instructions, prompt.question], token) };
    } catch (error) {
      const permanent = error instanceof vscode.LanguageModelError && error.code === "NoPermissions";
      return { error: `${model.name}: ${messageOf(error)}`, permanent };
    }
  });
}

async function complete(
  model: vscode.LanguageModelChat,
  texts: string[],
  token?: vscode.CancellationToken,
): Promise<string> {
  // The stable API has no system role.
  const messages = texts.map((text) => vscode.LanguageModelChatMessage.User(text));
  const response = await model.sendRequest(messages, { justification: JUSTIFICATION }, token);
  let text = "";
  for await (const piece of response.text) {
    text += piece;
  }
  return text;
}
