// Tells the server about the terminals that chat agents have opened, with the end of their output.

import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import type { Server } from "../server/server";

const OUTPUT_CHARACTERS = 4000;

interface Execution {
  command: string;
  output: string;
}

export function reportTerminals(server: Server): vscode.Disposable {
  const latest = new WeakMap<vscode.Terminal, Execution>();

  server.onRequest("goalward/vscode/terminals", async () => {
    const terminals = vscode.window.terminals.filter(isAgents).map(async (terminal) => ({
      pid: await terminal.processId,
      command: latest.get(terminal)?.command ?? null,
      output: stripVTControlCharacters(latest.get(terminal)?.output ?? ""),
    }));
    return (await Promise.all(terminals)).filter(({ pid }) => pid);
  });

  return vscode.window.onDidStartTerminalShellExecution(async ({ terminal, execution }) => {
    if (isAgents(terminal)) {
      const running = { command: execution.commandLine.value, output: "" };
      latest.set(terminal, running);
      for await (const text of execution.read()) {
        running.output = (running.output + text).slice(-OUTPUT_CHARACTERS);
      }
    }
  });
}

function isAgents({ creationOptions, exitStatus }: vscode.Terminal): boolean {
  return !exitStatus && "env" in creationOptions && creationOptions.env?.COPILOT_AGENT === "1";
}
