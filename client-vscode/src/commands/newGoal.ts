// "Set Goal": one line, or a goal file for a full contract.

import * as vscode from "vscode";

const FIELDS = `

outcome: \${2:what is true once it is done}
check: \${3:a command that must pass}
constraints: \${4:what must not change}
boundaries: \${5:the paths that the agent may edit}
`;

const IN_A_CHAT = {
  iconPath: new vscode.ThemeIcon("comment-discussion"),
  tooltip: "Continue a chat of this folder",
};
const IN_A_FILE = { iconPath: new vscode.ThemeIcon("go-to-file"), tooltip: "Write a goal file" };

interface NewGoal {
  text: string;
  picksChat: boolean;
}

export function askForGoal(folder: vscode.WorkspaceFolder): Promise<NewGoal | undefined> {
  const box = vscode.window.createInputBox();
  box.title = "Set a goal";
  box.placeholder = 'Make the auth tests pass --check "pytest tests/auth" --max-turns 10';
  box.prompt = "The first button continues a chat. Leave it empty to write a full contract in GOAL.md.";
  box.buttons = [IN_A_CHAT, IN_A_FILE];
  box.ignoreFocusOut = true;
  box.show();
  return new Promise<NewGoal | undefined>((resolve) => {
    let picksChat = false;
    const useFile = () => resolve(openGoalFile(folder, box.value.trim()).then(() => undefined));
    const accept = () => resolve({ text: box.value, picksChat });
    box.onDidAccept(() => (box.value.trim() ? accept() : picksChat || useFile()));
    box.onDidTriggerButton((button) => {
      if (button !== IN_A_CHAT) {
        return useFile();
      }
      picksChat = true;
      box.prompt = "You pick the chat next.";
      return box.value.trim() ? accept() : undefined;
    });
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}

async function openGoalFile(folder: vscode.WorkspaceFolder, objective: string): Promise<void> {
  const uri = vscode.Uri.joinPath(folder.uri, "GOAL.md");
  const creation = new vscode.WorkspaceEdit();
  creation.createFile(uri, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(creation);
  const editor = await vscode.window.showTextDocument(uri);
  if (!editor.document.getText().trim()) {
    const first = new vscode.SnippetString().appendPlaceholder(objective || "What should be done?", 1);
    await editor.insertSnippet(new vscode.SnippetString(first.value + FIELDS));
  }
}
