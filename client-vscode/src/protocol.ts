// What the server sends. The status object is public, but for its last fields; the `goalward/vscode/` methods are private.

export type StatusKind = "none" | "active" | "waiting" | "paused" | "blocked" | "review" | "done" | "cleared";

export type Result = "proven" | "not proven" | "out of date";
export type Proof = "proven" | "checked" | "judged";

export interface Question {
  id: string;
  kind: string;
  text: string;
  /** The text without its file and line. */
  brief: string;
  choices: string[];
  labels: string[];
  path: string | null;
  line: number | null;
  weakens: boolean;
}

export interface Status {
  id: string | null;
  folder: string;
  objective: string | null;
  status: StatusKind;
  headline: string;
  result: Result | null;
  meaning: string;
  cause: string | null;
  reason: string | null;
  phase: string | null;
  agent: string | null;
  contract: Record<string, string | null>;
  checks: string[];
  subgoals: string[];
  paths: string[];
  questions: Question[];
  warnings: string[];
  next: string[];
  proof: Proof | null;
  proof_facts: string[];
  last_verdict: string | null;
  turn_number: number;
  turn_text: string;
  tokens_used: number;
  tokens_estimated: boolean;
  token_budget: number | null;
  waiting_until: number | null;
  failures: number | null;
  best_turn: number | null;
  measure: { command: string; target: string } | null;
  /** The rest is for the extension alone. */
  trend: string;
  measure_trend: string;
  position: string;
  tasks: { id: string; title: string; status: string; note: string; proof: Proof | null; begun: boolean }[];
  buttons: Step[];
  applies: string[];
}

/** A button, or an entry of a menu. */
export interface Step {
  title: string;
  command: string;
  text?: string;
  /** The id of the goal that it is for, if that may not be the folder's. */
  goal?: string;
  /** The command that was refused is run again after it. */
  then_retry?: boolean;
}

export interface Worded {
  message: string;
  buttons?: Step[];
}

/** A goal that no open folder shows: in a worktree, on another branch, or in another folder. */
export interface OtherGoal extends Status {
  id: string;
  workspace: string;
  worktree: string | null;
  branch: string | null;
  /** Its workspace is open in this window. */
  here: boolean;
  /** It is merged or cleared, and only its worktree is left. */
  spare: boolean;
}

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted";
  added: number;
  removed: number;
}

export interface CheckResult {
  command: string;
  outcome: "passed" | "failed" | "timed_out" | "not_started" | "skipped";
  output: string;
  failing_tests?: number | null;
  errors?: number | null;
}

export interface Finding {
  message: string;
  path: string | null;
  line: number | null;
  severity: "weakens" | "changes";
  cleared: string | null;
  accepted: boolean;
}

export interface Turn {
  number: number;
  origin: "goalward" | "user" | "agent";
  outcome: string;
  reason: string;
  files: FileChange[];
  checks: CheckResult[];
  findings: Finding[];
  proof: Proof | null;
  undone: boolean;
  undone_files: string[];
}

export interface GoalRecord {
  status: Status;
  turns: Turn[];
  changes?: { files: FileChange[]; more: number } | null;
}

export interface Activity {
  folder: string;
  kind: "message" | "thought" | "tool";
  text: string;
}

export interface CommandArguments {
  text?: string;
  folder?: string;
  source?: string;
  literal?: boolean;
  commit?: boolean;
  chat?: string;
  goal?: string;
  detach?: boolean;
  worktree?: boolean;
  /**
   * It comes from a lens or a button, which may have just moved under the pointer, so the server asks first.
   */
  confirm?: boolean;
}

export interface RequestState {
  kind:
    | "running"
    | "waiting"
    | "finished"
    | "limit"
    | "cancelled"
    | "failed"
    | "rate_limited"
    | "unavailable"
    | "unknown";
  detail?: string;
}

export const HOST_AGENT = "vscode";
export const CHAT_AGENT = "chat";

export function isEditorChat(agent: string | null | undefined): boolean {
  return agent === CHAT_AGENT || agent?.split(":")[0] === HOST_AGENT;
}
