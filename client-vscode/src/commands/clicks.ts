// Keeps a double click from counting twice.

const DOUBLE_CLICK_MS = 500;
/** After one of these, another's button moves under the pointer. */
const SHIFTING = ["resume", "pause", "stop", "accept", "reject"];

export class Clicks {
  private readonly running = new Set<string>();
  private shiftedAt = Number.NEGATIVE_INFINITY;

  /** `byButton` is false where a notification, a lens or another command gives the argument. */
  async once(name: string, argument: object, byButton: boolean, action: () => unknown): Promise<void> {
    const key = JSON.stringify([name, argument]);
    const shifts = byButton && SHIFTING.includes(name);
    if (this.running.has(key) || (shifts && performance.now() - this.shiftedAt < DOUBLE_CLICK_MS)) {
      return;
    }
    this.shiftedAt = shifts ? performance.now() : this.shiftedAt;
    this.running.add(key);
    try {
      await action();
    } finally {
      this.running.delete(key);
    }
  }
}
