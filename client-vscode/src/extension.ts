// Wires the parts together. The server decides everything about a goal.

import * as vscode from "vscode";
import { Chat, requestLimit } from "./chat/chat";
import { HookFolder } from "./chat/hookFolder";
import { reportTerminals } from "./chat/terminals";
import { registerTools } from "./chat/tools";
import { Typing } from "./chat/typing";
import { registerCommands } from "./commands/register";
import { Goals } from "./goals";
import { judgeKey } from "./judge/choice";
import { editorModels, lendModel } from "./judge/model";
import { Server } from "./server/server";
import { AgentActivity } from "./ui/activity";
import { provideVersions } from "./ui/changes";
import { showGoalView } from "./ui/goalView";
import { announceNews } from "./ui/notifications";
import { showStatusBar } from "./ui/statusBar";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Goalward", { log: true });
  const hooks = new HookFolder(context.globalStorageUri.fsPath, context.asAbsolutePath("dist/hook.js"));
  const server = new Server(context, log, async () => ({
    hookFolder: hooks.path,
    judgeKey: await judgeKey(context.secrets),
    hasModel: (await editorModels()).length > 0,
    requestLimit: requestLimit(),
  }));
  const goals = new Goals(server);
  const activity = new AgentActivity(server, goals);
  const typing = new Typing();
  new Chat(server, hooks.path, typing);
  lendModel(server, context.languageModelAccessInformation, log);

  context.subscriptions.push(
    registerCommands(context, { server, goals, activity, log }),
    registerTools(context, server),
    reportTerminals(server),
    provideVersions(server),
    showStatusBar(server, goals),
    showGoalView(goals, activity),
    announceNews(goals),
    server.onDidChangeState((state) => hooks.expectServer(state !== "stopped")),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("goalward.server.path")) {
        void server.restart();
      } else if (change.affectsConfiguration("goalward")) {
        void server.sendSettings();
      }
      if (change.affectsConfiguration("chat") || change.affectsConfiguration("goalward.auxiliary")) {
        void server.sendOptions();
      }
    }),
    vscode.lm.onDidChangeChatModels(() => server.sendOptions()),
    context.secrets.onDidChange(() => server.sendOptions()),
    ...[typing, activity, goals, server, hooks, log],
  );
  running = server;
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
