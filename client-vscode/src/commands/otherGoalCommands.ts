// Commands for a goal that no open folder shows. The server finds it by its id.

import * as vscode from "vscode";
import { activeFolder, folders } from "../goals";
import type { OtherGoals } from "../otherGoals";
import type { CommandArguments, OtherGoal, Step, Worded } from "../protocol";
import type { Server } from "../server/server";
import type { Answers } from "../ui/answers";
import { openChangesOf } from "../ui/changes";
import { inWorktrees, stateFor, stepsFor } from "../ui/otherGoalRows";
import { label, notice, oneLine, printable } from "../ui/text";
import { ask, confirm } from "./asking";
import { INPUTS } from "./inputs";
import { answerItems, take as takeIfCurrent } from "./steps";

const REMOVE = "--remove-worktree";

export class OtherGoalCommands {
  constructor(
    private readonly server: Server,
    private readonly others: OtherGoals,
    private readonly answers: Answers,
  ) {}

  /** A row's Merge button appears where Stop was when its goal ends, so a click (`byButton`) asks first. */
  async run(name: string, id: string, given?: string, byButton = false): Promise<void> {
    const goal = this.others.withId(id);
    if (!goal) {
      throw new Error("That goal is no longer listed.");
    }
    if (!(name === "merge" && byButton) || (await confirmMerging(goal))) {
      await this.carryOut(name, goal, given);
    }
  }

  /** Merges from the palette. If nothing is listed to merge, the folder may itself be a worktree. */
  async mergeOne(given: CommandArguments): Promise<void> {
    const unmerged = inWorktrees(this.others.all);
    if (unmerged.length === 0 || given.text) {
      const folder = given.folder ?? (activeFolder() ?? folders()[0])?.uri.toString();
      return this.merge({ ...given, folder }, "Merging");
    }
    const items = unmerged.map((goal) => ({
      label: label(goal.objective ?? ""),
      description: `${stateFor(goal)} · ${goal.id}`,
      goal,
    }));
    const picked = await vscode.window.showQuickPick(items, { title: "Merge which goal?" });
    return picked && this.run("merge", picked.goal.id);
  }

  async reveal(): Promise<void> {
    if (this.others.all.length === 0) {
      void vscode.window.showInformationMessage("No goal is unfinished in another folder or worktree.");
    }
    await vscode.commands.executeCommand(`goalward.${this.others.all.length ? "others" : "view"}.focus`);
  }

  private async carryOut(name: string, goal: OtherGoal, given?: string): Promise<void> {
    const question = name === "answer" && goal.questions.find(({ id }) => id === given);
    if (question) {
      const now = () => this.others.withId(goal.id);
      void ask(question, this.answers).then((step) => takeIfCurrent(step, goal, now(), { goal: goal.id }));
      return;
    } else if (name === "nextSteps" || name === "review" || (name === "answer" && !given)) {
      return this.offer(goal);
    } else if (name === "openFolder") {
      const folder = vscode.Uri.file(goal.folder);
      return vscode.commands.executeCommand("vscode.openFolder", folder, { forceNewWindow: true });
    } else if (name === "merge") {
      return this.merge({ goal: goal.id, text: given }, `Merging "${oneLine(goal.objective ?? "", 40)}"`);
    } else if (name === "clear") {
      return this.clear(goal, given);
    } else if (name === "diff" && !given && (await openChangesOf(this.server, goal))) {
      return;
    }
    const input = given === undefined && INPUTS[name];
    const text = input ? await input({ status: goal, turns: [] }) : given;
    if (input && text === undefined) {
      return;
    }
    const starts = ["resume", "say", "subgoal", "answer"].includes(name) && goal.status !== "active";
    await this.send(name, { goal: goal.id, text }, starts ? "Going on in the background…" : undefined);
  }

  private async offer(goal: OtherGoal): Promise<void> {
    const items = [...answerItems(goal), ...stepsFor(goal).map((step) => ({ label: step.title, step }))];
    const picked = await vscode.window.showQuickPick(items, {
      title: `${oneLine(goal.objective ?? "", 60)} · ${stateFor(goal)}`,
      placeHolder: label(goal.reason ?? ""),
    });
    take(picked?.step, goal);
  }

  private async merge(argument: CommandArguments, doing: string): Promise<void> {
    const title = `${doing}, if the checks pass on the result…`;
    const { message, buttons } = await this.send("merge", argument, title);
    await this.answers.show("merge", message.replaceAll("\n", " "), buttons, argument.folder);
  }

  private async clear(goal: OtherGoal, given?: string): Promise<void> {
    const text = given ?? (await confirmClearing(goal));
    if (text !== undefined) {
      const { message } = await this.send("clear", { goal: goal.id, text });
      await this.answers.show("clear", text === REMOVE ? message : "");
    }
  }

  private async send(name: string, argument: CommandArguments, title?: string): Promise<Worded> {
    const params = { command: `goalward.${name}`, arguments: [argument] };
    const reply = this.server.request<Worded>("workspace/executeCommand", params);
    const progress = title && { location: vscode.ProgressLocation.Notification, title: notice(title) };
    return progress ? vscode.window.withProgress(progress, () => reply) : reply;
  }
}

function take(step: Step | undefined, goal: OtherGoal): void {
  if (step) {
    void vscode.commands.executeCommand(step.command, { goal: goal.id, text: step.text });
  }
}

function confirmMerging({ objective, branch }: OtherGoal): Promise<boolean> {
  const detail = `The work on ${branch} comes into your branch, if the checks pass on the result.`;
  return confirm({ question: `Merge "${oneLine(objective ?? "", 80)}"?`, detail, yes: "Merge" });
}

/** The words for `clear`, or `undefined` if the user cancels. */
async function confirmClearing(goal: OtherGoal): Promise<string | undefined> {
  const removal = { title: "Remove Worktree", text: REMOVE };
  const choices = !goal.worktree
    ? [{ title: "Clear", text: "" }]
    : [removal, ...(goal.spare ? [] : [{ title: "Keep Worktree", text: "" }])];
  const detail = goal.worktree
    ? `Any work that is not merged stays on the branch ${goal.branch}.`
    : `Its files in ${goal.folder} stay as they are.`;
  const question = `${goal.spare ? "Remove the worktree of" : "Clear"} "${oneLine(goal.objective ?? "", 80)}"?`;
  const options = { modal: true, detail: printable(detail) };
  return (await vscode.window.showWarningMessage(question, options, ...choices))?.text;
}
