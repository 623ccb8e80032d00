import * as vscode from "vscode";
import { folders, type Goals } from "../goals";
import type { OtherGoals } from "../otherGoals";
import type { Status } from "../protocol";
import type { Server } from "../server/server";
import { inWorktrees, stateFor } from "./otherGoalRows";
import { figuresOf, lookOf, needsUser } from "./summary";
import { label, oneLine } from "./text";

export function showStatusBar(server: Server, goals: Goals, others: OtherGoals): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left, 10);
  item.name = "Goal";

  function update(): void {
    const goal = goals.foremost();
    const [behind] = !goal || goal.status.status === "done" ? inWorktrees(others.all) : [];
    const shown = behind ?? goal?.status;
    const stopped = server.state === "stopped" && vscode.workspace.isTrusted;
    const warn = stopped || (shown && (needsUser(shown) || shown.result === "not proven"));
    item.backgroundColor = warn ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (behind) {
      item.text = `$(${lookOf(behind).icon}) Background goal: ${stateFor(behind)} · ${figuresOf(behind)}`;
      item.tooltip = tooltipOf(behind);
      item.command = { title: "Next Steps", command: "goalward.nextSteps", arguments: [{ goal: behind.id }] };
    } else if (goal) {
      const { status, folder } = goal;
      const name = folders().length > 1 ? ` in ${label(folder.name, 20)}` : "";
      item.text = `$(${lookOf(status).icon}) Goal${name}: ${status.headline} · ${figuresOf(status)}`;
      item.tooltip = tooltipOf(status);
      item.command = "goalward.nextSteps";
    } else if (!vscode.workspace.isTrusted) {
      item.text = "$(shield) Goal";
      item.tooltip = "Goalward is off until you trust this folder.";
      item.command = "workbench.trust.manage";
    } else {
      const text = {
        running: "$(target) Goal",
        starting: "$(loading~spin) Goal",
        stopped: "$(warning) Goal",
      };
      item.text = text[server.state];
      item.tooltip = stopped ? "Goalward is not running. Click to restart it." : "Set a goal";
      item.command = stopped ? "goalward.restart" : "goalward.set";
    }
  }

  update();
  item.show();
  return vscode.Disposable.from(
    item,
    goals.onDidChange(update),
    others.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
  );
}

/** A plain string, which VS Code does not read as Markdown. */
function tooltipOf({ objective, reason, last_verdict, meaning, proof_facts }: Status): string {
  const verdict = last_verdict && `Last verdict: ${last_verdict}`;
  const why = meaning || (reason && !last_verdict?.includes(reason) ? reason : null);
  const lines = [objective, why, proof_facts[0] === meaning ? null : proof_facts[0], verdict];
  return lines.flatMap((line) => (line ? [oneLine(line, 400)] : [])).join("\n\n");
}
