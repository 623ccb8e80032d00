// A row of the Goal view, as plain data.

export interface Row {
  /** Unique among its siblings, and stable, so that a row stays open while the view is updated. */
  key: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: string;
  color?: string;
  children?: Row[];
  collapsed?: boolean;
  /** Which buttons it has, by package.json's `viewItem`, and the text that they pass on. */
  menu?: { kind: "turn" | "undoneTurn" | "changes" | "decision"; text: string };
  click?: { command: string; text?: string; path?: string; line?: number; turn?: number };
}

export type Look = Pick<Row, "icon" | "color">;

export const PASSED: Look = { icon: "pass", color: "testing.iconPassed" };
export const FAILED: Look = { icon: "error", color: "testing.iconFailed" };
export const ATTENTION: Look = { icon: "warning", color: "list.warningForeground" };
export const UNDONE: Look = { icon: "discard", color: "disabledForeground" };
