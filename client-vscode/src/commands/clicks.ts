// Keeps a double click from counting twice.

const DOUBLE_CLICK_MS = 500;
/** After one of these commands, a different button or lens moves under the pointer. */
const SHIFTING = [
  "set",
  "draft",
  "plan",
  "apply",
  "resume",
  "pause",
  "stop",
  "clear",
  "merge",
  "accept",
  "reject",
];

/**
 * A view's buttons pass a row, or an empty argument if none has the focus, and lenses pass `confirm`.
 * The palette and keys pass nothing.
 */
export function isButton(passed: unknown[]): boolean {
  const [first] = passed;
  return (
    passed.length > 0 && (!first || (typeof first === "object" && ("row" in first || "confirm" in first)))
  );
}

export class Clicks {
  private readonly running = new Set<string>();
  private shiftedAt = Number.NEGATIVE_INFINITY;

  async once(name: string, argument: object, byButton: boolean, action: () => unknown): Promise<unknown> {
    const key = JSON.stringify([name, argument]);
    const shifts = byButton && SHIFTING.includes(name);
    if (this.running.has(key) || (shifts && performance.now() - this.shiftedAt < DOUBLE_CLICK_MS)) {
      return;
    }
    this.shiftedAt = shifts ? performance.now() : this.shiftedAt;
    this.running.add(key);
    try {
      return await action();
    } finally {
      this.running.delete(key);
    }
  }
}
