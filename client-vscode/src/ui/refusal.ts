import type { Step } from "../protocol";

/** An error with the buttons that put it right, in the shape that the server's have. */
export class Refusal extends Error {
  readonly data: { buttons: Step[] };

  constructor(message: string, ...buttons: Step[]) {
    super(message);
    this.data = { buttons };
  }
}

export function buttonsOf(error: unknown): Step[] {
  return (error as Partial<Refusal> | undefined)?.data?.buttons ?? [];
}
