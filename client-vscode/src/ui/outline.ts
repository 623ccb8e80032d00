// The rows of the Goal view, as plain data.

import type { CheckResult, FileChange, GoalRecord, Question, Status, Turn } from "../protocol";
import { answersTo, failuresOf, figuresOf, ICONS, stateOf } from "./summary";
import { capitalized } from "./text";

export interface Row {
  /** Unique among its siblings, and stable, so that a row stays open while the view is updated. */
  key: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: string;
  color?: string;
  children?: Row[];
  /** What the row's menu acts on. */
  turn?: number;
  click?: { command: string; text?: string; path?: string; line?: number; turn?: number };
}

type Look = Pick<Row, "icon" | "color">;

const PASSED: Look = { icon: "pass", color: "testing.iconPassed" };
const FAILED: Look = { icon: "error", color: "testing.iconFailed" };
const ATTENTION: Look = { icon: "warning", color: "list.warningForeground" };
const TURN_LOOKS: Record<string, Look> = {
  done: PASSED,
  continue: { icon: "refresh" },
  "being assessed": { icon: "loading~spin" },
  wait: { icon: "watch" },
  blocked: FAILED,
  review: ATTENTION,
};
const CHANGE_ICONS = { added: "diff-added", modified: "diff-modified", deleted: "diff-removed" };
const FIELDS: Record<string, string> = {
  outcome: "Outcome",
  verification: "Verify",
  constraints: "Constraints",
  boundaries: "Boundaries",
  stop_when: "Stop when",
};
const MOST_FILES = 100;

export function outline({ status, turns }: GoalRecord, activity?: string): Row[] {
  const state = {
    key: "state",
    label: capitalized(stateOf(status)),
    description: figuresOf(status),
    icon: ICONS[status.status],
    ...(status.status === "done" ? { color: PASSED.color } : {}),
    click: { command: "goalward.nextSteps" },
  };
  const doing = (status.phase === "working" && activity) || undefined;
  const repeated = turns.slice(-2).some(({ reason }) => reason === status.reason);
  const news = [repeated ? null : status.reason, doing];
  const assessed = ["diffing", "checking", "judging"].includes(status.phase ?? "") ? turns.at(-1) : undefined;
  return [
    { key: "objective", label: status.objective ?? "", icon: "target", click: { command: "goalward.show" } },
    state,
    ...news.flatMap((text, index) => (text ? [{ key: `news ${index}`, label: text, icon: "blank" }] : [])),
    ...proofRows(status),
    ...status.questions.map(questionRow),
    ...status.warnings.map((text) => ({ key: `warning ${text}`, label: text, ...ATTENTION })),
    ...group("Contract", "law", contractRows(status)),
    ...group("Subgoals", "list-ordered", status.subgoals.map(subgoalRow)),
    ...turns.map((turn) => turnRow(turn, turn === assessed && turn.outcome === "unassessed")).reverse(),
  ];
}

function group(label: string, icon: string, children: Row[]): Row[] {
  return children.length > 0 ? [{ key: label, label, icon, children }] : [];
}

function proofRows({ status, proof, proof_facts }: Status): Row[] {
  if (!proof || (status !== "done" && status !== "review")) return [];
  const look = proof === "proven" ? { ...PASSED, icon: "verified" } : { icon: "unverified" };
  const [description] = proof_facts;
  return [{ key: "proof", label: capitalized(proof), description, tooltip: proof_facts.join("\n"), ...look }];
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

function questionRow(question: Question): Row {
  return {
    key: `question ${question.id}`,
    label: question.text,
    icon: "question",
    color: ATTENTION.color,
    click: opening(question),
    children: answersTo(question).map(({ title, ...click }) => ({
      key: title,
      label: title,
      icon: "arrow-right",
      click,
    })),
  };
}

function turnRow(turn: Turn, assessing: boolean): Row {
  const outcome = assessing ? "being assessed" : turn.outcome;
  const more = turn.files.length - MOST_FILES;
  return {
    key: `turn ${turn.number}`,
    label: `Turn ${turn.number}`,
    description: [outcome, failuresOf(turn.checks), turn.origin === "user" && "your message"]
      .filter(Boolean)
      .join(" · "),
    tooltip: turn.reason,
    ...(TURN_LOOKS[outcome] ?? { icon: "circle-slash" }),
    turn: turn.number,
    children: [
      ...(turn.reason ? [{ key: "reason", label: turn.reason, icon: "comment" }] : []),
      ...turn.checks.map(checkRow),
      ...turn.findings.map((finding, index) => ({
        key: `finding ${index}`,
        label: finding.message,
        description: finding.cleared ?? finding.severity,
        ...(finding.cleared ? { icon: "check" } : ATTENTION),
        click: opening(finding),
      })),
      ...turn.files.slice(0, MOST_FILES).map((file) => fileRow(file, turn.number)),
      ...(more > 0 ? [{ key: "more", label: `and ${more} more files`, icon: "ellipsis" }] : []),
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

function fileRow({ path, change, added, removed }: FileChange, turn: number): Row {
  return {
    key: `file ${path}`,
    label: path,
    description: added + removed > 0 ? `+${added} −${removed}` : change,
    icon: CHANGE_ICONS[change],
    click: { command: "goalward.openChange", path, turn },
  };
}

function opening({ path, line }: { path: string | null; line: number | null }): Row["click"] {
  return path ? { command: "goalward.openFile", path, line: line ?? 1 } : undefined;
}
