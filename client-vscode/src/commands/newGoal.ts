// "Set Goal": one line, or a goal file for a full contract.

import * as vscode from "vscode";

const FIELDS = `

outcome: \${2:what is true once it is done}
check: \${3:a command that must pass}
constraints: \${4:what must not change}
boundaries: \${5:the paths that the agent may edit}
`;

export function askForGoal(folder: vscode.WorkspaceFolder): Promise<string | undefined> {
  const box = vscode.window.createInputBox();
  box.title = "Set a goal";
  box.placeholder = 'Make the auth tests pass --check "pytest tests/auth" --max-turns 10';
  box.prompt = "Leave it empty to write a full contract in GOAL.md.";
  box.buttons = [{ iconPath: new vscode.ThemeIcon("go-to-file"), tooltip: "Write a goal file" }];
  box.ignoreFocusOut = true;
  box.show();
  return new Promise<string | undefined>((resolve) => {
    const useFile = () => resolve(openGoalFile(folder, box.value.trim()).then(() => undefined));
    box.onDidAccept(() => (box.value.trim() ? resolve(box.value) : useFile()));
    box.onDidTriggerButton(useFile);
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
