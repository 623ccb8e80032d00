// What "Other Goals" says of a goal and offers for it, as plain data.

import { basename } from "node:path";
import type { OtherGoal, StatusKind, Step } from "../protocol";
import { type News, newsOf } from "./news";
import { questionRow } from "./reviewRows";
import type { Row } from "./row";
import { figuresOf, lookOf, needsUser } from "./summary";
import { capitalized } from "./text";

const TITLES = {
  merge: "Merge",
  resume: "Resume",
  say: "Reply",
  pause: "Pause",
  stop: "Stop",
  unwait: "Stop Waiting",
  subgoal: "Add Subgoal",
  diff: "Show Diff",
  show: "Show Goal Page",
  report: "Report",
  log: "Show Transcript",
  openFolder: "Open in a New Window",
  clear: "Clear",
};
type Action = keyof typeof TITLES;

const ACTIONS: Partial<Record<StatusKind, Action[]>> = {
  active: ["pause", "stop", "say", "subgoal"],
  waiting: ["unwait", "pause", "stop", "say", "subgoal"],
  paused: ["resume", "say", "subgoal"],
  blocked: ["say", "resume", "subgoal"],
  review: ["say", "subgoal"],
  done: ["merge"],
};
const COLORS: Partial<Record<StatusKind, string>> = {
  blocked: "testing.iconFailed",
  review: "list.warningForeground",
};

/** Best first. */
export function actionsOf(goal: OtherGoal): Action[] {
  // A goal can be resumed only on its own branch.
  const onAnotherBranch = goal.here && !goal.worktree;
  const running = goal.status === "active" || goal.status === "waiting";
  const isPlan = goal.tasks.length > 0;
  const steering = (ACTIONS[goal.status] ?? []).filter((name) => !(isPlan && name === "subgoal"));
  return [
    ...(goal.spare || onAnotherBranch ? [] : steering),
    "diff",
    "show",
    ...(isPlan ? (["report"] as const) : []),
    "log",
    ...(onAnotherBranch ? [] : (["openFolder"] as const)),
    ...(running ? [] : (["clear"] as const)),
  ];
}

export function stepsFor(goal: OtherGoal): Step[] {
  return actionsOf(goal).map((name) => ({
    title: name === "clear" && goal.spare ? "Remove Worktree" : TITLES[name],
    command: `goalward.${name}`,
  }));
}

export function stateFor(goal: OtherGoal): string {
  if (goal.status !== "done") {
    return goal.headline;
  }
  return goal.spare ? "merged" : `${goal.result}, ready to merge`;
}

/** The unmerged goals in this window's worktrees: first those that need the user, then the done ones. */
export function inWorktrees(goals: OtherGoal[]): OtherGoal[] {
  const rank = (goal: OtherGoal) => (needsUser(goal) ? 0 : goal.status === "done" ? 1 : 2);
  return goals.filter((goal) => goal.here && goal.worktree && !goal.spare).sort((a, b) => rank(a) - rank(b));
}

export function rowOf(goal: OtherGoal, severalFolders = false): Row {
  const place = [
    goal.here && !severalFolders ? "" : basename(goal.workspace),
    goal.worktree ? "worktree" : goal.here && `on the branch ${goal.branch}`,
  ];
  const state = { key: "state", label: capitalized(stateFor(goal)), description: figuresOf(goal) };
  const asked = goal.questions.some(({ text }) => text === goal.reason);
  const reason = goal.reason && !asked ? [{ key: "reason", label: goal.reason }] : [];
  const questions = goal.questions.map((question) => ({
    ...questionRow(question),
    click: { command: "goalward.answer", text: question.id },
  }));
  const menu = { command: "goalward.nextSteps" };
  return {
    key: goal.id,
    label: goal.objective ?? "",
    description: place.filter(Boolean).join(" · "),
    tooltip: [goal.objective, goal.branch, goal.folder, goal.id].filter(Boolean).join("\n"),
    ...(goal.spare ? { icon: "git-merge" } : { color: COLORS[goal.status], ...lookOf(goal) }),
    children: [
      ...[state, ...(goal.spare ? [] : reason)].map((row) => ({ ...row, icon: "blank", click: menu })),
      ...(goal.spare ? [] : questions),
    ],
  };
}

/** The same news as for an open folder's goal, with only the steps that work from another folder. */
export function newsFor(before: OtherGoal | undefined, now: OtherGoal): News[] {
  return (now.here && !now.spare ? newsOf(before, now) : []).map((news) => {
    const answers = news.steps.some(
      ({ command }) => command === "goalward.answer" || command === "goalward.review",
    );
    return answers || news.steps.length === 0 ? news : { ...news, steps: stepsFor(now).slice(0, 2) };
  });
}
