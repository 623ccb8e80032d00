// The judge's picker, and its key in the editor's secret storage.

import * as vscode from "vscode";
import { setUserSetting, userSetting } from "../configuration";
import { Refusal } from "../ui/refusal";
import { editorModels } from "./model";
import { modelKey } from "./ranking";

/** Each endpoint has a key of its own, so a change of provider never sends the old key to the new one. */
function secretName(): string | undefined {
  const provider = userSetting("auxiliary.goal_judge.provider");
  return provider && `judge key for ${provider} ${userSetting("auxiliary.goal_judge.base_url") ?? ""}`.trim();
}

export async function judgeKey(secrets: vscode.SecretStorage): Promise<string | null> {
  const name = secretName();
  return (name && (await secrets.get(name))) || null;
}

/** Returns whether the judge has changed, as `setJudgeKey` does. */
export async function chooseJudge(): Promise<boolean> {
  const models = (await editorModels()).map((model) => ({
    label: model.name,
    description: modelKey(model) + (modelKey(model) === userSetting("editorModel") ? " (current)" : ""),
    key: modelKey(model),
  }));
  const other = {
    label: "$(gear) Another judge…",
    description: "an OpenAI-compatible endpoint, or none",
    key: "",
  };
  const picked = await vscode.window.showQuickPick([...models, other], {
    title: "Which model judges whether a goal is met?",
  });
  if (picked === other) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "goalward.auxiliary.goal_judge");
  } else if (picked) {
    await setUserSetting("editorModel", picked.key);
    await setUserSetting("auxiliary.goal_judge.provider", "editor");
  }
  return picked !== undefined && picked !== other;
}

export async function setJudgeKey(secrets: vscode.SecretStorage): Promise<boolean> {
  const name = secretName();
  if (!name) {
    const choice = { title: "Choose Judge", command: "goalward.chooseJudge" };
    throw new Refusal("Choose the judge's provider first: a key is kept for one endpoint.", choice);
  }
  const key = await vscode.window.showInputBox({
    title: `The ${name}`,
    prompt: "It is kept in VS Code's secret storage. Leave it empty to delete the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key !== undefined) {
    await (key.trim() ? secrets.store(name, key.trim()) : secrets.delete(name));
  }
  return key !== undefined;
}
