// The Goal view's rows for the turns, the latest first.

import type { CheckResult, Finding, GoalRecord, Result, Status, Turn } from "../protocol";
import { ALTERS, fileRows, findingWords, WEAKENS } from "./reviewRows";
import { ATTENTION, FAILED, type Look, PASSED, type Row, UNDONE } from "./row";
import { failuresOf, RESULT_LOOKS, resultOf } from "./summary";

const OUTCOMES: Record<string, Look & { words: string }> = {
  continue: { words: "not done", icon: "refresh" },
  wait: { words: "waited", icon: "watch" },
  blocked: { words: "blocked", ...FAILED },
  review: { words: "needs review", ...ATTENTION },
};

export function turnRows({ status, turns }: GoalRecord): Row[] {
  return turns.map((turn) => turnRow(turn, status, turn === turns.at(-1))).reverse();
}

function turnRow(turn: Turn, status: Status, latest: boolean): Row {
  const result = turn.outcome === "done" ? resultOf(turn.proof, isOutOfDate(turn, status)) : undefined;
  const { words, ...look } = outcomeOf(turn, result, latest ? status.phase : null);
  const putBack = new Set(turn.undone_files.map((path) => `file ${path}`));
  const asked = ({ message }: Finding) => status.questions.some(({ brief }) => brief === message);
  const weakened = turn.findings.some((found) => found.severity === "weakens" && !found.accepted);
  const trusted = !weakened && status.result !== "out of date" && (result ?? "proven") === "proven";
  const notes = [
    !turn.undone && putBack.size > 0 && "partly undone",
    !turn.undone && failuresOf(turn.checks),
    turn.origin === "user" && "your message",
  ];
  return {
    key: `turn ${turn.number}${turn.undone ? " undone" : ""}`,
    label: `Turn ${turn.number}`,
    description: [words, ...notes].filter(Boolean).join(" · "),
    tooltip: turn.reason,
    ...look,
    menu: { kind: turn.undone ? "undoneTurn" : "turn", text: `${turn.number}` },
    collapsed: turn.undone,
    children: [
      ...(turn.reason ? [{ key: "reason", label: turn.reason, icon: "comment" }] : []),
      ...(turn.undone ? [] : turn.checks.map((check, index) => checkRow(check, index, trusted))),
      ...(turn.undone ? [] : turn.findings.filter((found) => !asked(found)).map(findingRow)),
      ...fileRows(turn.files, turn.number).map((row) =>
        putBack.has(row.key) ? { ...row, ...UNDONE, description: "undone" } : row,
      ),
    ],
  };
}

/** A rollback takes away the last verdict, since that was about other files. */
function isOutOfDate(turn: Turn, status: Status): boolean {
  const rolledBack = status.status === "paused" && turn.number === status.turn_number && !status.last_verdict;
  const stood = turn.number === status.turn_number || turn.proof === "proven";
  return rolledBack || (stood && status.result === "out of date");
}

function outcomeOf(turn: Turn, result: Result | undefined, phase: string | null): Look & { words: string } {
  if (turn.undone) {
    return { words: "undone", ...UNDONE };
  }
  if (result) {
    return { words: `done, ${result}`, ...RESULT_LOOKS[result] };
  }
  const unassessed = ["diffing", "checking", "judging", "reviewing"].includes(phase ?? "")
    ? { words: "being assessed", icon: "loading~spin" }
    : { words: "not assessed", icon: "circle-slash" };
  return OUTCOMES[turn.outcome] ?? unassessed;
}

/** A passing check is green only if its result can be trusted. */
function checkRow(check: CheckResult, index: number, trusted: boolean): Row {
  const { command, outcome, output } = check;
  const passed = trusted ? PASSED : { ...PASSED, color: "disabledForeground" };
  return {
    key: `check ${index}`,
    label: command,
    description: failuresOf([check]) || outcome.replace("_", " "),
    tooltip: `${command}\n\n${output.slice(-1500)}`,
    ...(outcome === "passed" ? passed : outcome === "skipped" ? { icon: "circle-outline" } : FAILED),
  };
}

function findingRow({ message, cleared, accepted, severity, path, line }: Finding, index: number): Row {
  const settled = accepted ? "accepted by you" : cleared;
  const weakens = severity === "weakens";
  return {
    key: `finding ${index}`,
    ...findingWords(message, settled || (weakens ? "weakens the checks" : "changed expectation")),
    ...(settled ? { icon: "check" } : weakens ? WEAKENS : ALTERS),
    click: path ? { command: "goalward.openChange", path, line: line ?? undefined } : undefined,
  };
}
