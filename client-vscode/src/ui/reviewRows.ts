// The rows that a review needs: what was proven, what there is to decide, and what has changed.

import type { FileChange, GoalRecord, Question, Status } from "../protocol";
import { ATTENTION, type Look, type Row } from "./row";
import { RESULT_LOOKS, resultOf } from "./summary";
import { capitalized, counted } from "./text";

const CHANGE_ICONS = { added: "diff-added", modified: "diff-modified", deleted: "diff-removed" };
const MOST_FILES = 100;
export const WEAKENS: Look = { icon: "error", color: "list.errorForeground" };
export const ALTERS: Look = { icon: "edit" };

/** A goal that is done has its result in its state's row, and one in review has it here. */
export function proofRows({ status, result, proof, proof_facts }: Status): Row[] {
  if (!proof || (status !== "done" && status !== "review")) return [];
  const soFar = resultOf(proof);
  const heading = result
    ? { label: "Evidence", icon: "beaker", ...faded(result === "out of date", "proof") }
    : { label: capitalized(soFar), ...RESULT_LOOKS[soFar] };
  const children = proof_facts.map((label, index) => ({ key: `${index}`, label, icon: "circle-small" }));
  return [{ key: "proof", tooltip: proof_facts.join("\n"), children, ...heading }];
}

/** VS Code keeps a row open while its key is the same, so a new key is needed to collapse it. */
function faded(outOfDate: boolean, key: string): Partial<Row> {
  const look = { ...RESULT_LOOKS["out of date"], description: "out of date", collapsed: true };
  return outOfDate ? { key: `${key} out of date`, ...look } : {};
}

/** A file's row decides all of its findings, unless that would accept a weakening along with something harmless. */
export function questionRows(questions: Question[]): Row[] {
  const groups = new Map<string, [Question, ...Question[]]>();
  for (const question of questions) {
    const key = question.kind === "finding" && question.path ? `file ${question.path}` : question.id;
    groups.set(key, [...(groups.get(key) ?? []), question] as [Question, ...Question[]]);
  }
  return [...groups].map(([key, group]) => {
    const [first] = group;
    if (first.kind !== "finding" || !first.path) {
      return questionRow(first);
    }
    const weakening = group.filter(({ weakens }) => weakens).length;
    const alike = weakening === 0 || weakening === group.length;
    return {
      key,
      ...named(first.path, weakening ? "weakens the checks" : counted(group.length, "changed expectation")),
      ...(weakening ? WEAKENS : ALTERS),
      menu: alike ? { kind: "decision", text: `"${first.path}"` } : undefined,
      click: questionRow(first).click,
      children: group.map(questionRow),
    };
  });
}

/**
 * A row shows only the start of its text, so a question about running something is answered after a click.
 */
export function questionRow({ id, kind, text, brief, path, line, weakens }: Question): Row {
  const row = { key: `question ${id}`, label: brief, tooltip: text, ...ATTENTION, icon: "question" };
  const decides = kind === "finding" || kind === "result";
  const shows = kind === "finding" && path;
  return {
    ...row,
    ...(kind === "finding" ? { color: undefined, ...(weakens ? WEAKENS : ALTERS) } : {}),
    ...(kind === "finding" ? findingWords(brief, shows && line ? `line ${line}` : "") : {}),
    menu: decides ? { kind: "decision", text: id } : undefined,
    click: shows
      ? { command: "goalward.openChange", path, line: line ?? undefined }
      : { command: "goalward.answer", text: id },
  };
}

/** What happened to a test comes before its name, since a narrow side bar cuts off the rest. */
export function findingWords(message: string, note: string): Pick<Row, "label" | "description"> {
  const [, noun, name, happened] = /^(Test|Helper) “([^”]+)” (.+?)\.?$/.exec(message) ?? [];
  const description = [note, name].filter(Boolean).join(" · ");
  return { label: name ? `${noun} ${happened}` : message, description: description || undefined };
}

/** Empty while the goal is active, since the turns' rows show the changes then. */
export function changesRows({ status, changes }: GoalRecord): Row[] {
  if (!changes?.files.length || status.status === "active") return [];
  return [
    {
      key: "changes",
      label: "Changes",
      description: `${counted(changes.files.length + changes.more, "file")} since the start`,
      icon: "diff-multiple",
      ...faded(status.result === "out of date", "changes"),
      menu: { kind: "changes", text: "" },
      children: fileRows(changes.files, undefined, changes.more),
    },
  ];
}

export function fileRows(files: FileChange[], turn?: number, unlisted = 0): Row[] {
  const more = Math.max(0, files.length - MOST_FILES) + unlisted;
  const rows = files.slice(0, MOST_FILES).map(({ path, change, added, removed }) => ({
    key: `file ${path}`,
    ...named(path, added + removed > 0 ? `+${added} −${removed}` : change),
    icon: CHANGE_ICONS[change],
    click: { command: "goalward.openChange", path, turn },
  }));
  const rest = { key: "more", label: `and ${counted(more, "more file")}`, icon: "ellipsis" };
  return more > 0 ? [...rows, { ...rest, click: { command: "goalward.diff", text: `${turn ?? ""}` } }] : rows;
}

/** The file's name comes first, since a narrow side bar cuts off the rest. */
function named(path: string, note: string): Pick<Row, "label" | "description" | "tooltip"> {
  const cut = path.lastIndexOf("/");
  const description = cut < 0 ? note : `${note} · ${path.slice(0, cut)}`;
  return { label: path.slice(cut + 1), description, tooltip: `${path}: ${note}` };
}
