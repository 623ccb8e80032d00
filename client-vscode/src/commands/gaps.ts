// Asks for what a command was not given: its folder and its text.

import * as vscode from "vscode";
import { pickChat } from "../chat/hostChats";
import { activeFolder, type FolderGoal, folders, type Goals } from "../goals";
import type { CommandArguments, Step } from "../protocol";
import type { Server } from "../server/server";
import { Refusal } from "../ui/refusal";
import { label } from "../ui/text";
import { INPUTS } from "./inputs";
import { askForGoal, pickPlace } from "./newGoal";

const NEEDS_NO_GOAL = ["set", "draft", "plan", "goal", "history", "doctor", "init", "trust"];
const OPEN_FOLDER: Step = { title: "Open Folder", command: "workbench.action.files.openFolder" };

export class Gaps {
  /** For each command, the text that was typed but did not go through. Its next input box starts with it. */
  private readonly unsent = new Map<string, string>();

  constructor(
    private readonly server: Server,
    private readonly goals: Goals,
  ) {}

  sent(name: string): void {
    this.unsent.delete(name);
  }

  /** Gives `undefined` if the user cancels. */
  async filled(
    name: string,
    folder: vscode.WorkspaceFolder,
    { text, source, literal, commit, chat, detach, worktree, confirm }: CommandArguments,
  ): Promise<CommandArguments | undefined> {
    const argument = { text, source, literal, commit, chat, detach, worktree, confirm };
    const input = INPUTS[name];
    if (text !== undefined || source || !(input || name === "set")) {
      return argument;
    }
    if (input) {
      const typed = await input(this.goals.of(folder), this.unsent.get(name));
      this.unsent.set(name, typed ?? "");
      return typed === undefined ? undefined : { ...argument, text: typed };
    }
    const asked = await askForGoal(folder, this.unsent.get(name) ?? "", (text) =>
      this.server.request("goalward/vscode/checkGoal", { folder: `${folder.uri}`, text }),
    );
    this.unsent.set(name, asked?.text ?? "");
    const session = asked?.picks === "chat" ? await pickChat(this.server, folder) : "";
    const place = asked?.picks === "background" ? await pickPlace() : {};
    return asked && session !== undefined && place
      ? { ...argument, text: asked.text, chat: session || undefined, ...place }
      : undefined;
  }

  async folderFor(name: string, uri: string | undefined): Promise<vscode.WorkspaceFolder | undefined> {
    if (folders().length === 0) {
      throw new Refusal("A goal works on a folder. Open one first.", OPEN_FOLDER);
    }
    const suits = ({ status }: FolderGoal) =>
      status.applies.includes(name) && (name !== "answer" || status.questions.length > 0);
    const likely = NEEDS_NO_GOAL.includes(name) ? [] : this.goals.all().filter(suits);
    const named = uri && vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri));
    return named || this.chooseFolder(likely.map((goal) => goal.folder));
  }

  async chooseFolder(likely: vscode.WorkspaceFolder[]): Promise<vscode.WorkspaceFolder | undefined> {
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
