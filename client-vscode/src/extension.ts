// Wires the parts together. The server decides everything about a goal.

import * as vscode from "vscode";
import { Following } from "./chat/following";
import { userDataFolder } from "./chat/hostChats";
import { registerTools } from "./chat/tools";
import { registerCommands } from "./commands/register";
import { Goals } from "./goals";
import { judgeKey } from "./judge/choice";
import { editorModels, lendModel } from "./judge/model";
import { withLanguageModels } from "./languageModels";
import { Chat, hasLocalChat, requestLimit } from "./localChat/chat";
import { Focus } from "./localChat/focus";
import { HookFolder } from "./localChat/hookFolder";
import { reportTerminals } from "./localChat/terminals";
import { OtherGoals } from "./otherGoals";
import { Server } from "./server/server";
import { AgentActivity } from "./ui/activity";
import { provideVersions } from "./ui/changes";
import { showGoalView } from "./ui/goalView";
import { announceNews } from "./ui/notifications";
import { showOtherGoals } from "./ui/otherGoalsView";
import { showStatusBar } from "./ui/statusBar";
import { suggestAsTyped } from "./ui/suggestions";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Goalward", { log: true });
  const hooks = new HookFolder(context.globalStorageUri.fsPath, context.asAbsolutePath("dist/hook.js"));
  const server = new Server(context, log, async () => ({
    hookFolder: hooks.path,
    userData: userDataFolder(context.globalStorageUri.fsPath),
    hasLocalChat: await hasLocalChat(),
    judgeKey: await judgeKey(context.secrets),
    hasModel: (await editorModels()).length > 0,
    requestLimit: requestLimit(),
  }));
  const goals = new Goals(server);
  const others = new OtherGoals(server);
  const activity = new AgentActivity(server, goals);
  const focus = new Focus();
  const view = showGoalView(goals, activity);
  new Chat(server, hooks.path, focus);
  lendModel(server, context.languageModelAccessInformation, log);

  context.subscriptions.push(
    registerCommands(context, { server, goals, others, activity, focus, log }),
    withLanguageModels(() => registerTools(context, server), log),
    new Following(server, hooks.path),
    reportTerminals(server),
    provideVersions(server, goals),
    showStatusBar(server, goals, others),
    view,
    suggestAsTyped(server),
    showOtherGoals(others),
    announceNews(goals, view),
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
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    withLanguageModels(() => vscode.lm.onDidChangeChatModels(() => server.sendOptions()), log),
    context.secrets.onDidChange(() => server.sendOptions()),
    ...[focus, activity, goals, others, server, hooks, log],
  );
  running = server;
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
