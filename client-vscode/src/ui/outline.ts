// The rows of the Goal view, as plain data.

import type { GoalRecord, Status } from "../protocol";
import { changesRows, proofRows, questionRows } from "./reviewRows";
import { ATTENTION, FAILED, type Look, type Row } from "./row";
import { figuresOf, ICONS, isStuck, lookOf, RESULT_LOOKS, resultOf, stepsOf, waitsForUser } from "./summary";
import { capitalized } from "./text";
import { turnRows } from "./turnRows";

const TASK_LOOKS: Record<string, Look> = {
  done: { icon: "check" },
  blocked: FAILED,
  review: ATTENTION,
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
    label: capitalized(status.headline),
    description: figuresOf(status),
    ...lookOf(status),
    click: { command: "goalward.nextSteps" },
  };
  const doing = status.phase === "working" && !waitsForUser(status) ? activity : undefined;
  const repeated = [
    ...turns.slice(-2).map(({ reason }) => reason),
    ...status.questions.map(({ text }) => text),
  ].includes(status.reason ?? "");
  const news = [repeated || status.result === "out of date" ? null : status.reason, doing];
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
    ...turnRows(goal),
  ];
}

function group(label: string, icon: string, children: Row[]): Row[] {
  return children.length > 0 ? [{ key: label, label, icon, children }] : [];
}

/** Rows for the next steps of a goal that is stuck or not proven. */
function stepRows(status: Status): Row[] {
  return (isStuck(status) ? stepsOf(status) : status.result ? status.buttons : [])
    .filter(({ command }) => !/\.(show|clear)$/.test(command))
    .map(({ title, command, text }) => ({
      key: title,
      label: title,
      icon: "arrow-right",
      click: { command, text },
    }));
}

function taskRows({ tasks, result }: Status): Row[] {
  const children = tasks.map(({ id, title, status, note, proof, begun }, index) => ({
    key: `${index}`,
    label: `${id} ${title}`,
    description: status === "pending" ? undefined : note,
    ...(status === "done" && proof
      ? RESULT_LOOKS[resultOf(proof, result === "out of date")]
      : (TASK_LOOKS[status] ?? { icon: "circle-outline" })),
    click: begun ? { command: "goalward.openTask", text: id } : undefined,
  }));
  const description = `${tasks.filter(({ status }) => status === "done").length} of ${tasks.length} done`;
  return group("Tasks", "checklist", children).map((row) => ({ ...row, description }));
}

function trendRows({ trend, measure_trend }: Status): Row[] {
  const rows = [
    { key: "measure trend", label: "Measure", description: measure_trend, icon: "graph-line" },
    { key: "trend", label: "Failures", description: trend, icon: "graph-line" },
  ];
  return rows.filter(({ description }) => description);
}

function contractRows({ contract, checks, paths, measure }: Status): Row[] {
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
  const target = measure
    ? [{ key: "measure", label: `Target ${measure.target}`, description: measure.command, icon: "target" }]
    : [];
  return [...fields, ...commands, ...target];
}

function subgoalRow(text: string, index: number): Row {
  return { key: String(index), label: `${index + 1}. ${text}`, icon: "circle-small" };
}
