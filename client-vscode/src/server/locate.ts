// Finds the server: the `goalward.server.path` setting, else the private installation, made on first use.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { userSetting } from "../configuration";
import { withoutHookVariables } from "../localChat/hookFolder";
import { environmentFor, install, pythonIn, removeUnused, withUsualFolders } from "./install";

export async function locateServer(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<Executable> {
  const env = withUsualFolders(withoutHookVariables(process.env));
  // Not a workspace folder, where Windows would look for the program first.
  const options = { env, cwd: homedir() };
  const chosen = userSetting("server.path");
  if (chosen) {
    log.info(`Using goalward.server.path: ${chosen}`);
    return { command: chosen.replace(/^~(?=[/\\])/, homedir), args: ["serve"], options };
  }
  const bundle = context.asAbsolutePath("server");
  const storage = context.globalStorageUri.fsPath;
  const environment = await environmentFor(bundle, storage);
  if (!existsSync(pythonIn(environment))) {
    const title = "Setting up Goalward";
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title },
      (progress) => {
        const report = (message: string) => progress.report({ message });
        return install({ bundle, storage, env, report, log: (text) => log.info(text) }, environment);
      },
    );
  }
  removeUnused(storage, environment).catch((error) => log.warn(String(error)));
  log.info(`Using the private installation: ${environment}`);
  return { command: pythonIn(environment), args: ["-I", "-m", "goalward", "serve"], options };
}
