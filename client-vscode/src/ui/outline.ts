// The rows of the Goal view, as plain data.

import type { CheckResult, GoalRecord, Status, Turn } from "../protocol";
import { changesRows, fileRows, proofRows, questionRows } from "./reviewRows";
import { ATTENTION, FAILED, type Look, PASSED, type Row, UNDONE } from "./row";
import { failuresOf, figuresOf, ICONS, iconOf, isStuck, stateOf, stepsOf } from "./summary";
import { capitalized } from "./text";

const TURN_LOOKS: Record<string, Look> = {
  done: PASSED,
  continue: { icon: "refresh" },
  "being assessed": { icon: "loading~spin" },
  wait: { icon: "watch" },
  blocked: FAILED,
  review: ATTENTION,
  undone: UNDONE,
};
const TASK_LOOKS: Record<string, Look> = {
  ...TURN_LOOKS,
  active: { icon: ICONS.active },
  waiting: { icon: ICONS.waiting },
  paused: { icon: ICONS.paused },
  skipped: { icon: "circle-slash" },
};
const FIELDS: Record<string, string> = {
  outcome: "Outcome",
  verification: "Verify",
  constraints: "Constraints",
  boundaries: "Boundaries",
  stop_when: "Stop when",
};

export function outline(goal: GoalRecord, activity?: string): Row[] {
  const { status, turns } = goal;
  const state = {
    key: "state",
    label: capitalized(stateOf(status)),
    description: figuresOf({ ...status, bars: "" }),
    icon: iconOf(status),
    ...(status.status === "done" ? { color: PASSED.color } : {}),
    click: { command: "goalward.nextSteps" },
  };
  const doing = (status.phase === "working" && activity) || undefined;
  const repeated = [
    ...turns.slice(-2).map(({ reason }) => reason),
    ...status.questions.map(({ text }) => text),
  ].includes(status.reason ?? "");
  const news = [repeated ? null : status.reason, doing];
  const assessed = ["diffing", "checking", "judging"].includes(status.phase ?? "") ? turns.at(-1) : undefined;
  return [
    { key: "objective", label: status.objective ?? "", icon: "target", click: { command: "goalward.show" } },
    state,
    ...news.flatMap((text, index) => (text ? [{ key: `news ${index}`, label: text, icon: "blank" }] : [])),
    ...stepRows(status),
    ...questionRows(status.questions),
    ...proofRows(status),
    ...trendRows(status),
    ...status.warnings.map((text) => ({ key: `warning ${text}`, label: text, ...ATTENTION })),
    ...taskRows(status),
    ...changesRows(goal),
    ...group("Contract", "law", contractRows(status)),
    ...group("Subgoals", "list-ordered", status.subgoals.map(subgoalRow)),
    ...turns
      .map((turn) => turnRow(turn, turn === assessed && turn.outcome === "unassessed", status))
      .reverse(),
  ];
}

function group(label: string, icon: string, children: Row[]): Row[] {
  return children.length > 0 ? [{ key: label, label, icon, children }] : [];
}

/** A goal that is stuck shows its ways on. */
function stepRows(status: Status): Row[] {
  return (isStuck(status) ? stepsOf(status) : [])
    .filter(({ command }) => !/\.(show|clear)$/.test(command))
    .map(({ title, command, text }) => ({
      key: title,
      label: title,
      icon: "arrow-right",
      click: { command, text },
    }));
}

function taskRows({ tasks }: Status): Row[] {
  const children = tasks.map(({ id, title, status, note, begun }, index) => ({
    key: `${index}`,
    label: `${id} ${title}`,
    description: status === "pending" ? undefined : note,
    ...(TASK_LOOKS[status] ?? { icon: "circle-outline" }),
    click: begun ? { command: "goalward.openTask", text: id } : undefined,
  }));
  const description = `${tasks.filter(({ status }) => status === "done").length} of ${tasks.length} done`;
  return group("Tasks", "checklist", children).map((row) => ({ ...row, description }));
}

function trendRows({ bars, failure_trend }: Status): Row[] {
  const description = `failing: ${failure_trend.join(" → ")}`;
  return bars ? [{ key: "trend", label: bars, description, tooltip: description, icon: "graph" }] : [];
}

function contractRows({ contract, checks, paths }: Status): Row[] {
  const fields = Object.entries(contract).flatMap(([key, text]) => {
    const note = key === "boundaries" && paths.length === 0 ? " (not enforced)" : "";
    return text ? [{ key, label: (FIELDS[key] ?? key) + note, description: text, icon: "circle-small" }] : [];
  });
  const commands = checks.map((text, index) => ({
    key: `check ${index}`,
    label: "Check",
    description: text,
    icon: "terminal",
  }));
  return [...fields, ...commands];
}

function subgoalRow(text: string, index: number): Row {
  return { key: String(index), label: `${index + 1}. ${text}`, icon: "circle-small" };
}

function turnRow(turn: Turn, assessing: boolean, status: Status): Row {
  const outcome = turn.undone ? "undone" : assessing ? "being assessed" : turn.outcome;
  const putBack = new Set(turn.undone_files.map((path) => `file ${path}`));
  // Its evidence is about files that have been rolled back since.
  const outdone = outcome === "done" && turn.number === status.turn_number && !status.last_verdict;
  const asked = (message: string) => status.questions.some(({ brief }) => brief === message);
  const notes = [
    !turn.undone && putBack.size > 0 && "partly undone",
    !turn.undone && failuresOf(turn.checks),
    turn.origin === "user" && "your message",
  ];
  return {
    key: `turn ${turn.number}${turn.undone ? " undone" : ""}`,
    label: `Turn ${turn.number}`,
    description: [outcome, ...notes].filter(Boolean).join(" · "),
    tooltip: turn.reason,
    ...(outdone && status.status === "paused" ? UNDONE : (TURN_LOOKS[outcome] ?? { icon: "circle-slash" })),
    menu: { kind: turn.undone ? "undoneTurn" : "turn", text: `${turn.number}` },
    collapsed: turn.undone,
    children: [
      ...(turn.reason ? [{ key: "reason", label: turn.reason, icon: "comment" }] : []),
      ...(turn.undone ? [] : turn.checks.map(checkRow)),
      ...turn.findings
        .filter(({ message }) => !turn.undone && !asked(message))
        .map(({ message, cleared, severity, path, line }, index) => ({
          key: `finding ${index}`,
          label: message,
          description: cleared ?? severity,
          ...(cleared ? { icon: "check" } : { icon: "warning" }),
          click: path ? { command: "goalward.openChange", path, line: line ?? undefined } : undefined,
        })),
      ...fileRows(turn.files, turn.number).map((row) =>
        putBack.has(row.key) ? { ...row, ...UNDONE, description: "undone" } : row,
      ),
    ],
  };
}

function checkRow(check: CheckResult, index: number): Row {
  const { command, outcome, output } = check;
  return {
    key: `check ${index}`,
    label: command,
    description: failuresOf([check]) || outcome.replace("_", " "),
    tooltip: `${command}\n\n${output.slice(-1500)}`,
    ...(outcome === "passed" ? PASSED : outcome === "skipped" ? { icon: "circle-outline" } : FAILED),
  };
}
