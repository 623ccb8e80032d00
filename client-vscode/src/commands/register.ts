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
import { openChange, openChanges } from "../ui/changes";
import type { Node } from "../ui/goalView";
import { buttonsOf, Refusal } from "../ui/refusal";
import { messageOf } from "../ui/text";
import { chooseAgent, pickAgent } from "./agentChoice";
import { Clicks, isButton } from "./clicks";
import { GoalCommands } from "./goalCommands";
import { OtherGoalCommands } from "./otherGoalCommands";
import { offerNextSteps } from "./steps";

type Given = CommandArguments & { path?: string; line?: number; turn?: number };

const ON_A_ROW = ["diffRow", "rollbackTurn", "accept", "reject"];
const TRUST = { title: "Manage Workspace Trust", command: "workbench.trust.manage" };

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
  /** After the judge is changed from a goal that its failure had paused, that goal resumes. */
  const mendingJudge = (change: () => Promise<boolean>) => async (given: Given) => {
    const paused =
      goals.all().find(({ folder }) => `${folder.uri}` === given.folder)?.status.cause === "judge";
    if ((await change()) && paused) {
      await Promise.all([server.sendSettings(), server.sendOptions()]);
      await goalCommands.run("resume", { folder: given.folder, text: "" });
    }
  };
  const resumeWithAnother = async ({ folder }: Given) => {
    const agent = await pickAgent(server, "Which agent goes on with this goal?");
    const quote = agent?.command.includes('"') ? "'" : '"';
    return agent && goalCommands.run("resume", { folder, text: `--agent ${quote}${agent.command}${quote}` });
  };
  const review = async (goal: FolderGoal) => {
    await vscode.commands.executeCommand("goalward.view.focus");
    const { path, line } = goal.status.questions.find((question) => question.path) ?? {};
    await (path ? openChange(server, goal, { path, line: line ?? undefined }) : openChanges(server, goal));
  };
  const openTask = async (goal: FolderGoal, { text: task }: Given) => {
    const hasChat = await showChat(server, goal.folder, task);
    if (!(await openChanges(server, goal, { task })) && !hasChat) {
      void vscode.window.showInformationMessage("The agent has changed nothing in this task.");
    }
  };
  const onRow = (name: string, words: string) => (given: Given) =>
    goalCommands.run(name, { folder: given.folder, text: `${words} ${given.text}`.trim() });
  const own: Record<string, (given: Given) => unknown> = {
    chooseAgent: (given) =>
      given.text === "resume"
        ? resumeWithAnother(given)
        : chooseAgent(server, /^use (.+)/.exec(given.text ?? "")?.[1]),
    chooseJudge: mendingJudge(chooseJudge),
    setJudgeKey: mendingJudge(() => setJudgeKey(context.secrets)),
    restart: () => server.restart(),
    showLog: () => log.show(),
    showActivity: () => activity.show(),
    showChat: onGoal(async ({ folder }) => (await showChat(server, folder)) || activity.show()),
    openTask: onGoal(openTask),
    nextSteps: onGoal((goal) => offerNextSteps(goal, goals)),
    review: onGoal(review),
    openChange: onGoal((goal, { path = "", turn, line }) => openChange(server, goal, { path, turn, line })),
    openFile: onGoal(({ folder }, { path = "", line = 1 }) =>
      vscode.window.showTextDocument(vscode.Uri.joinPath(folder.uri, path), {
        selection: new vscode.Range(line - 1, 0, line - 1, 0),
      }),
    ),
    list: () => otherCommands.reveal(),
    merge: (given) => otherCommands.mergeOne(given),
    diffRow: onRow("diff", ""),
    rollbackTurn: onRow("rollback", "--before"),
    accept: onRow("answer", "accept"),
    reject: onRow("answer", "reject"),
  };

  const route = (name: string, given: Given) => {
    const shown = given.goal && goals.all().find(({ status }) => status.id === given.goal);
    if (given.goal && !shown) {
      return otherCommands.run(name, given.goal, given.text, given.confirm);
    }
    const here = shown ? { ...given, folder: `${shown.folder.uri}` } : given;
    return own[name] ? own[name](here) : goalCommands.run(name, here);
  };

  const clicks = new Clicks();
  const declared: { command: string }[] = context.extension.packageJSON.contributes.commands;
  const registered = declared.map(({ command }) => {
    const name = command.replace("goalward.", "");
    return vscode.commands.registerCommand(command, async (...all: (Given | Node | string | undefined)[]) => {
      const given = argumentOf(name, all[0]);
      const byButton = isButton(all);
      try {
        if (!vscode.workspace.isTrusted) {
          throw new Refusal(
            "Goalward is off until you trust this folder, since a goal runs its code.",
            TRUST,
          );
        }
        return await clicks.once(name, given, byButton, () => route(name, given));
      } catch (error) {
        log.warn(`${command}: ${messageOf(error)}`);
        void answers.refuse({ message: messageOf(error), buttons: buttonsOf(error) }, given.folder);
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

/** VS Code passes the focused row to the toolbar's buttons too, although they do not act on that row. */
function argumentOf(name: string, passed: Given | Node | string = {}): Given {
  if (typeof passed === "string") {
    return { text: passed };
  }
  if (!("row" in passed)) {
    return passed;
  }
  const { folder, row, goal }: Node & Given = passed;
  return ON_A_ROW.includes(name)
    ? { folder, text: row.menu?.text }
    : { goal, confirm: goal ? true : undefined };
}
