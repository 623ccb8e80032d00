import * as vscode from "vscode";
import { chosenSettings } from "./settings";

const section = () => vscode.workspace.getConfiguration("goalward");

export function serverSettings(context: vscode.ExtensionContext): object {
  const groups: { properties: object }[] = context.extension.packageJSON.contributes.configuration;
  const keys = groups.flatMap((group) => Object.keys(group.properties));
  return chosenSettings(
    keys.map((key) => key.replace("goalward.", "")),
    (key) => section().inspect(key),
  );
}

/** A value from the user's own settings, never from a workspace. */
export function userSetting(key: string): string | undefined {
  return section().inspect<string>(key)?.globalValue?.trim() || undefined;
}

export async function setUserSetting(key: string, value: string | undefined): Promise<void> {
  await section().update(key, value, vscode.ConfigurationTarget.Global);
}
