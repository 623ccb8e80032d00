// "Set Goal": one line, or a goal file for a full contract.

import * as vscode from "vscode";
import type { CommandArguments } from "../protocol";
import { type Problems, validation } from "./inputs";

/** The hints are comments, because a placeholder in a skipped field would be run as a check. */
const FIELDS = `

<!-- What is true once it is done -->
outcome: $2
<!-- A command that must pass. Without one, nothing can be proven -->
check: $3
<!-- What must not change -->
constraints: $4
<!-- The paths that the agent may edit -->
boundaries: $5
`;

const IN_A_CHAT = {
  iconPath: new vscode.ThemeIcon("comment-discussion"),
  tooltip: "Continue a chat of this folder",
};
const IN_THE_BACKGROUND = {
  iconPath: new vscode.ThemeIcon("server-process"),
  tooltip: "Run in the background",
};
const IN_A_FILE = { iconPath: new vscode.ThemeIcon("go-to-file"), tooltip: "Write a goal file" };

interface NewGoal {
  text: string;
  /** What the user picks next. */
  picks?: "chat" | "background";
}

export const PLACES = [
  {
    label: "In a worktree",
    detail: "On a branch and in a folder of its own, from your last commit. You merge it when it is done",
    place: { worktree: true },
  },
  {
    label: "In the background",
    detail: "It edits the files in this folder, and goes on after this window closes",
    place: { detach: true },
  },
];

export async function pickPlace(): Promise<CommandArguments | undefined> {
  const options = { title: "Run it where?", ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(PLACES, options))?.place;
}

/** `unsent` is the text to start from. */
export function askForGoal(
  folder: vscode.WorkspaceFolder,
  unsent: string,
  check: (text: string) => Promise<Problems>,
): Promise<NewGoal | undefined> {
  const box = vscode.window.createInputBox();
  box.title = "Set a goal";
  box.placeholder = 'Make the auth tests pass --check "pytest tests/auth" --max-turns 10';
  box.prompt = "The buttons continue a chat, or run it in the background. Leave it empty to write GOAL.md.";
  box.buttons = [IN_A_CHAT, IN_THE_BACKGROUND, IN_A_FILE];
  box.ignoreFocusOut = true;
  box.value = unsent;
  box.show();
  const isSound = async () => {
    const text = box.value;
    const problems = text.trim() ? await check(text).catch((): Problems => ({})) : {};
    box.validationMessage = text === box.value ? validation(problems) : box.validationMessage;
    return text === box.value && !problems.error;
  };
  box.onDidChangeValue(isSound);
  return new Promise<NewGoal | undefined>((resolve) => {
    let picks: NewGoal["picks"];
    const useFile = () => resolve(openGoalFile(folder, box.value.trim()).then(() => undefined));
    // The box may be hidden, as by the palette, before the server has answered. What was entered stands.
    let entered: NewGoal | undefined;
    const accept = async () => {
      const goal = { text: box.value, picks };
      entered = goal;
      if (await isSound()) {
        resolve(goal);
      } else if (entered === goal) {
        entered = undefined;
      }
    };
    box.onDidAccept(() => (box.value.trim() ? accept() : picks || useFile()));
    box.onDidTriggerButton((button) => {
      if (button === IN_A_FILE) {
        return useFile();
      }
      picks = button === IN_A_CHAT ? "chat" : "background";
      box.prompt = `You pick ${picks === "chat" ? "the chat" : "where it runs in the background"} next.`;
      return box.value.trim() ? accept() : undefined;
    });
    box.onDidHide(() => resolve(entered));
  }).finally(() => box.dispose());
}

/** A goal that was typed goes into the first goal file that is empty or not there yet. */
async function openGoalFile(folder: vscode.WorkspaceFolder, objective: string): Promise<void> {
  let document = await openOrCreate(folder, "GOAL.md");
  for (let number = 2; objective && document.getText().trim(); number++) {
    document = await openOrCreate(folder, `${number}.goal.md`);
  }
  const editor = await vscode.window.showTextDocument(document);
  if (!document.getText().trim()) {
    const first = objective
      ? new vscode.SnippetString().appendText(objective)
      : new vscode.SnippetString().appendPlaceholder("What should be done?", 1);
    await editor.insertSnippet(new vscode.SnippetString(first.value + FIELDS));
  }
}

async function openOrCreate(folder: vscode.WorkspaceFolder, name: string): Promise<vscode.TextDocument> {
  const uri = vscode.Uri.joinPath(folder.uri, name);
  const creation = new vscode.WorkspaceEdit();
  creation.createFile(uri, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(creation);
  return vscode.workspace.openTextDocument(uri);
}
