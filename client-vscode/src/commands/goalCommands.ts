// The server's commands, whether they come from the palette, a lens, a menu or chat.

import * as vscode from "vscode";
import { showChat } from "../chat/hostChats";
import type { FolderGoal, Goals } from "../goals";
import type { Focus } from "../localChat/focus";
import type { CommandArguments, Worded } from "../protocol";
import type { Server } from "../server/server";
import type { Answers } from "../ui/answers";
import { openChanges } from "../ui/changes";
import { buttonsOf } from "../ui/refusal";
import { messageOf } from "../ui/text";
import { ask, confirm } from "./asking";
import { Gaps } from "./gaps";
import { pickWayToRun, savedPlan } from "./planChoice";
import { confirmRollback, type PlannedFile } from "./rollbackPreview";
import { takeStep } from "./steps";

const DOCUMENTS = ["show", "diff", "report", "log"];
/** The status bar and the view already show what these have done. */
const QUIET = ["set", "resume", "pause", "stop", "clear", "wait", "unwait", "subgoal", ...DOCUMENTS];
const SETTING = ["set", "draft", "plan", "replace"];
const STARTS_TURNS = [...SETTING, "resume", "unwait", "subgoal", "say", "answer", "apply", "goal"];

/** `message` is the status `line` when a command has nothing more to say. */
interface Reply extends Worded {
  line: string;
  files?: PlannedFile[];
  declined?: boolean;
}

interface ChatAnswer extends Worded {
  name: string;
  text: string;
  folder: string;
}

export class GoalCommands {
  private readonly gaps: Gaps;
  private progress: vscode.Progress<{ message: string }> | undefined;

  constructor(
    private readonly server: Server,
    private readonly goals: Goals,
    private readonly answers: Answers,
    private readonly focus: Focus,
  ) {
    this.gaps = new Gaps(server, goals);
    server.onNotification<ChatAnswer>("goalward/vscode/answer", (answer) => void this.answeredInChat(answer));
    server.onNotification<Worded>("goalward/vscode/refusal", (refusal) => answers.refuse(refusal));
    server.onNotification<{ text: string }>("goalward/vscode/step", ({ text }) =>
      this.progress?.report({ message: text }),
    );
    server.onRequest("goalward/vscode/confirm", confirm);
    server.onRequest("goalward/vscode/folder", async () =>
      (await this.gaps.chooseFolder([]))?.uri.toString(),
    );
  }

  async run(name: string, given: CommandArguments): Promise<void> {
    if (name === "help") {
      return this.answers.show(name, (await this.execute(name, {})).message);
    }
    let source = given.source ?? (name === "apply" ? activeDocument() : undefined);
    let way: CommandArguments | undefined = {};
    if (name === "plan" && (source || given.text === undefined)) {
      source = await savedPlan(source);
      way = source && !given.source ? await pickWayToRun() : way;
      if (!source || !way) {
        return;
      }
    }
    const folder = await this.gaps.folderFor(name, given.folder ?? source);
    const argument = folder && (await this.gaps.filled(name, folder, { ...given, source, ...way }));
    if (folder && argument) {
      await this.carryOut(name, folder, { ...argument, folder: `${folder.uri}` });
    }
  }

  private async carryOut(
    name: string,
    folder: vscode.WorkspaceFolder,
    argument: CommandArguments,
  ): Promise<void> {
    const goal = this.goals.of(folder);
    const { text = "" } = argument;
    const question = name === "answer" && goal?.status.questions.find(({ id }) => id === text);
    try {
      if (goal && question) {
        void ask(question, this.answers).then((step) => takeStep(step, goal, this.goals));
      } else if (name === "rollback") {
        await this.rollBack(argument);
      } else if (!(name === "diff" && (await this.showChanges(goal, text)))) {
        const reply = await this.execute(name, argument);
        this.gaps.sent(name);
        if (!reply.declined) {
          await this.present(name, folder, argument, reply);
        }
      }
    } catch (error) {
      const refusal = { message: messageOf(error), buttons: buttonsOf(error) };
      void this.answers.refuse(refusal, argument.folder, () => this.carryOut(name, folder, argument));
    }
  }

  /** Returns false for any other kind of diff, or an empty one, which the server then shows. */
  private async showChanges(goal: FolderGoal | undefined, text: string): Promise<boolean> {
    const [plain, turn, task] = /^(?:(\d*)|--task (\S+))$/.exec(text) ?? [];
    return (
      goal !== undefined &&
      plain !== undefined &&
      openChanges(this.server, goal, { turn: Number(turn) || undefined, task })
    );
  }

  private async rollBack({ text = "", folder }: CommandArguments): Promise<void> {
    const plan = await this.execute("rollback", { text: `${text} --dry-run`, folder });
    const flags = await confirmRollback(plan.files ?? [], text === "undo");
    if (flags !== undefined) {
      const { message, buttons, files } = await this.execute("rollback", {
        text: `${text} ${flags}`,
        folder,
      });
      // The preview has already shown the other lines, unless a file was left alone.
      const told = files?.every((file) => file.action !== "leave") ? message.split("\n", 1).join() : message;
      await this.answers.show("rollback", told, buttons, folder);
    }
  }

  private async present(
    name: string,
    folder: vscode.WorkspaceFolder,
    argument: CommandArguments,
    { message, buttons = [], line }: Reply,
  ): Promise<void> {
    if (argument.worktree) {
      await this.answers.show(name, message.replaceAll("\n", " "));
    } else if (SETTING.includes(name)) {
      // A new goal has a button only if it has replaced an unfinished one.
      await this.answers.show(name, buttons.length > 0 ? message : "", buttons, argument.folder);
      await showChat(this.server, folder);
    } else if (name === "answer" && argument.text?.startsWith("revert")) {
      await this.answers.show(name, message.split("\n", 1).join(), [], argument.folder);
    } else if (!QUIET.includes(name) && !(name === "answer" && message === line)) {
      await this.answers.show(name, message, buttons, argument.folder);
    }
  }

  private async execute(name: string, argument: CommandArguments): Promise<Reply> {
    const params = { command: `goalward.${name}`, arguments: [argument] };
    const send = () => this.server.request<Reply>("workspace/executeCommand", params);
    const background = (argument.detach || argument.worktree) && "Starting the goal in the background…";
    const title = name === "doctor" ? "Checking Goalward's setup" : background;
    if (title) {
      return vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title },
        (progress) => {
          this.progress = progress;
          return send();
        },
      );
    }
    return STARTS_TURNS.includes(name) ? this.focus.inviting(send()) : send();
  }

  private async answeredInChat({ name, text, folder, message, buttons = [] }: ChatAnswer): Promise<void> {
    const quiet = [...SETTING, "resume", ...DOCUMENTS].includes(name);
    if (!quiet || (SETTING.includes(name) && buttons.length > 0)) {
      await this.answers.show(name, message, buttons, folder);
    }
    if (name === "draft") {
      await vscode.commands.executeCommand("goalward.show", { folder });
    } else if (DOCUMENTS.includes(name)) {
      await vscode.commands.executeCommand(`goalward.${name}`, { folder, text });
    }
  }
}

function activeDocument(): string {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (!uri) {
    throw new Error("Open the goal file first.");
  }
  return uri.toString();
}
