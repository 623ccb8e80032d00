// The server's commands, whether they come from the palette, a lens, a menu or chat.

import * as vscode from "vscode";
import { pickChat, showChat } from "../chat/hostChats";
import { activeFolder, folders, type Goals } from "../goals";
import type { Focus } from "../localChat/focus";
import type { CommandArguments } from "../protocol";
import type { Server } from "../server/server";
import type { Answers } from "../ui/answers";
import { openChanges } from "../ui/changes";
import { label } from "../ui/text";
import { INPUTS } from "./inputs";
import { askForGoal, pickPlace } from "./newGoal";
import { savedPlan } from "./planChoice";
import { confirmRollback, type PlannedFile } from "./rollbackPreview";

/** The status bar and the view already show what these have done. */
const QUIET = ["set", "resume", "pause", "stop", "clear", "wait", "unwait", "subgoal", "show", "report"];
const STARTS_TURNS = [
  "set",
  "draft",
  "plan",
  "resume",
  "unwait",
  "subgoal",
  "say",
  "answer",
  "apply",
  "goal",
];
const NEEDS_NO_GOAL = ["set", "draft", "plan", "goal", "history", "help", "doctor", "init", "trust"];

/** `message` is the status `line` when a command has nothing more to say. */
interface Reply {
  message: string;
  line: string;
  files?: PlannedFile[];
}

interface ChatAnswer {
  name: string;
  text: string;
  folder: string;
  message: string;
}

export class GoalCommands {
  constructor(
    private readonly server: Server,
    private readonly goals: Goals,
    private readonly answers: Answers,
    private readonly focus: Focus,
  ) {
    server.onNotification<ChatAnswer>("goalward/vscode/answer", (answer) => void this.answeredInChat(answer));
    server.onNotification<ChatAnswer>("goalward/vscode/refusal", ({ message }) => answers.refuse(message));
    server.onRequest("goalward/vscode/folder", async () => (await this.chooseFolder([]))?.uri.toString());
  }

  async run(name: string, given: CommandArguments): Promise<void> {
    let source = given.source ?? (name === "apply" ? activeDocument() : undefined);
    if (name === "plan" && (source || given.text === undefined)) {
      source = await savedPlan(source);
      if (!source) {
        return;
      }
    }
    const folder = await this.folderFor(name, given.folder ?? source);
    if (!folder) {
      return;
    }
    let chat = given.chat;
    let place: CommandArguments | undefined = { detach: given.detach, worktree: given.worktree };
    const newGoal = async () => {
      const asked = await askForGoal(folder);
      chat = asked?.picks === "chat" ? await pickChat(this.server, folder) : "";
      place = asked?.picks === "background" ? await pickPlace() : place;
      return chat === undefined || !place ? undefined : asked?.text;
    };
    const input = name === "set" ? newGoal : INPUTS[name];
    const asks = input && given.text === undefined && !source;
    let text = asks ? await input(this.goals.of(folder)) : given.text;
    if ((asks && text === undefined) || (name === "diff" && (await this.showChanges(folder, text)))) {
      return;
    }
    if (name === "rollback") {
      const plan = await this.execute(name, { text: `${text ?? ""} --dry-run`, folder: `${folder.uri}` });
      const flags = await confirmRollback(plan.files ?? []);
      if (flags === undefined) {
        return;
      }
      text = `${text ?? ""} ${flags}`;
    }
    const { message, line, files } = await this.execute(name, {
      text,
      source,
      literal: given.literal,
      commit: given.commit,
      chat: chat || undefined,
      folder: `${folder.uri}`,
      ...place,
    });
    if (place.worktree) {
      await this.answers.show(name, message.replaceAll("\n", " "));
    } else if (name === "set" || name === "draft" || name === "plan") {
      this.answers.offerGoingBack(message, `${folder.uri}`);
      await showChat(this.server, folder);
    } else if (name === "diff") {
      // The server has opened a diff that has any lines.
      await this.answers.show(name, message.trim() ? "" : "The agent has changed no file.");
    } else if (files?.every((file) => file.action !== "leave")) {
      // The plan has shown the rest.
      await this.answers.show(name, message.split("\n", 1).join());
    } else if (!QUIET.includes(name) && !(name === "answer" && message === line)) {
      await this.answers.show(name, message);
    }
  }

  private async execute(name: string, argument: CommandArguments): Promise<Reply> {
    const params = { command: `goalward.${name}`, arguments: [argument] };
    const send = () => this.server.request<Reply>("workspace/executeCommand", params);
    const progress = { location: vscode.ProgressLocation.Notification, title: "Checking Goalward's setup…" };
    if (argument.detach || argument.worktree) {
      return vscode.window.withProgress({ ...progress, title: "Starting the goal in the background…" }, send);
    }
    if (name === "doctor") {
      return vscode.window.withProgress(progress, send);
    }
    return STARTS_TURNS.includes(name) ? this.focus.inviting(send()) : send();
  }

  private async answeredInChat({ name, text, folder, message }: ChatAnswer): Promise<void> {
    if (name === "set" || name === "draft") {
      this.answers.offerGoingBack(message, folder);
    }
    if (name === "show" || name === "draft" || name === "diff") {
      const argument = name === "diff" ? { folder, text } : { folder };
      await vscode.commands.executeCommand(name === "diff" ? "goalward.diff" : "goalward.show", argument);
    } else if (name !== "set" && name !== "resume" && !(name === "subgoal" && text)) {
      await this.answers.show(name, message);
    }
  }

  private async showChanges(folder: vscode.WorkspaceFolder, text: string | undefined): Promise<boolean> {
    const goal = this.goals.of(folder);
    return goal !== undefined && openChanges(goal, text?.trim() ? Number(text) : null);
  }

  private async folderFor(
    name: string,
    uri: string | undefined,
  ): Promise<vscode.WorkspaceFolder | undefined> {
    if (folders().length === 0) {
      throw new Error("A goal works on a folder. Open one first.");
    }
    const withGoals = NEEDS_NO_GOAL.includes(name) ? [] : this.goals.all().map((goal) => goal.folder);
    return (
      (uri && vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri))) || this.chooseFolder(withGoals)
    );
  }

  private async chooseFolder(likely: vscode.WorkspaceFolder[]): Promise<vscode.WorkspaceFolder | undefined> {
    const candidates = likely.length > 0 ? likely : folders();
    if (candidates.length === 1) {
      return candidates[0];
    }
    const isActive = (folder: vscode.WorkspaceFolder) => Number(folder.index === activeFolder()?.index);
    const items = candidates
      .sort((a, b) => isActive(b) - isActive(a))
      .map((folder) => ({ label: label(folder.name), description: label(folder.uri.fsPath), folder }));
    return (await vscode.window.showQuickPick(items, { title: "In which folder?", ignoreFocusOut: true }))
      ?.folder;
  }
}

function activeDocument(): string {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (!uri) {
    throw new Error("Open the goal file first.");
  }
  return uri.toString();
}
