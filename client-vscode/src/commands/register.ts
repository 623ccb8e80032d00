import * as vscode from "vscode";
import { showChat } from "../chat/hostChats";
import { type FolderGoal, folders, type Goals } from "../goals";
import { chooseJudge, setJudgeKey } from "../judge/choice";
import type { Focus } from "../localChat/focus";
import type { OtherGoals } from "../otherGoals";
import type { CommandArguments } from "../protocol";
import type { Server } from "../server/server";
import type { AgentActivity } from "../ui/activity";
import { Answers } from "../ui/answers";
import { openChange } from "../ui/changes";
import { messageOf } from "../ui/text";
import { chooseAgent } from "./agentChoice";
import { GoalCommands } from "./goalCommands";
import { OtherGoalCommands } from "./otherGoalCommands";
import { offerNextSteps } from "./steps";

type Given = CommandArguments & { path?: string; line?: number; turn?: number };

/** Every command that package.json declares is the server's, unless the extension has it here. */
export function registerCommands(
  context: vscode.ExtensionContext,
  parts: {
    server: Server;
    goals: Goals;
    others: OtherGoals;
    activity: AgentActivity;
    focus: Focus;
    log: vscode.LogOutputChannel;
  },
): vscode.Disposable {
  const { server, goals, others, activity, focus, log } = parts;
  const answers = new Answers();
  const goalCommands = new GoalCommands(server, goals, answers, focus);
  const otherCommands = new OtherGoalCommands(server, others, answers);

  const onGoal = (action: (goal: FolderGoal, given: Given) => unknown) => (given: Given) => {
    const goal = goals.all().find(({ folder }) => `${folder.uri}` === given.folder) ?? goals.foremost();
    return goal ? action(goal, given) : goalCommands.run("set", {});
  };
  const own: Record<string, (given: Given) => unknown> = {
    chooseAgent,
    chooseJudge,
    setJudgeKey: () => setJudgeKey(context.secrets),
    restart: () => server.restart(),
    showLog: () => log.show(),
    showActivity: () => activity.show(),
    showChat: onGoal(async ({ folder }) => (await showChat(server, folder)) || activity.show()),
    nextSteps: onGoal(offerNextSteps),
    openChange: onGoal((goal, { turn = null, path = "" }) => openChange(goal, turn, path)),
    openFile: onGoal(({ folder }, { path = "", line = 1 }) =>
      vscode.window.showTextDocument(vscode.Uri.joinPath(folder.uri, path), {
        selection: new vscode.Range(line - 1, 0, line - 1, 0),
      }),
    ),
    list: () => otherCommands.reveal(),
    merge: (given) => otherCommands.mergeOne(given),
    rollbackTurn: ({ folder, text }) => goalCommands.run("rollback", { folder, text: `${Number(text) - 1}` }),
  };

  const declared: { command: string }[] = context.extension.packageJSON.contributes.commands;
  const registered = declared.map(({ command }) => {
    const name = command.replace("goalward.", "");
    const here = own[name] ?? ((given: Given) => goalCommands.run(name, given));
    const action = (given: Given) =>
      given.goal ? otherCommands.run(name, given.goal, given.text) : here(given);
    return vscode.commands.registerCommand(command, async (given?: Given | string) => {
      try {
        await action(typeof given === "string" ? { text: given } : (given ?? {}));
      } catch (error) {
        log.warn(`${command}: ${messageOf(error)}`);
        void answers.refuse(messageOf(error));
      }
    });
  });

  // The `when` clauses in package.json offer a command only if some folder's goal is in a state for it.
  const offering = goals.onDidChange(() => {
    const all = goals.all();
    const states = folders().map((folder) => goals.of(folder)?.status.status ?? "none");
    const asking = all.some(({ status }) => status.questions.length > 0);
    void vscode.commands.executeCommand("setContext", "goalward.states", states.join(" "));
    void vscode.commands.executeCommand("setContext", "goalward.asking", asking);
  });
  return vscode.Disposable.from(answers, offering, ...registered);
}
