// Text from agents, judges and files must stay text, whatever a part of VS Code would make of it.

const ZERO_WIDTH_SPACE = "\u200b";

export function oneLine(text: string, limit = 300): string {
  const characters = [...printable(text).replace(/\s+/g, " ").trim()];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}

/** The text without control characters, or those that reorder the text around them. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])\p{Cc}|[\u202a-\u202e\u2066-\u2069]/gu, "�");
}

/** A notification turns `[label](command:…)` into a link. */
export function notice(text: string): string {
  return oneLine(text, 600).replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** The status bar and quick picks turn `$(name)` into an icon. */
export function label(text: string, limit?: number): string {
  return oneLine(text, limit).replaceAll("$(", `$${ZERO_WIDTH_SPACE}(`);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
