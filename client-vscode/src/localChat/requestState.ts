// Reads how a chat request stands from what VS Code's internal commands give back.

import type { RequestState } from "../protocol";

export interface ChatResult {
  type?: string;
  data?: { copilotRequestedRoundLimit?: number };
  errorDetails?: { message?: string; code?: string; isRateLimited?: boolean; isQuotaExceeded?: boolean };
  metadata?: { sessionId?: string; maxToolCallsExceeded?: boolean };
}

export interface ExportedRequest {
  message?: { text?: string };
  result?: ChatResult;
  modelState?: { value: number };
  elapsedMs?: number;
  timeSpentWaiting?: number;
}

export interface ExportedChat {
  requests?: ExportedRequest[];
}

const CANCELLED = 2;

/** From the result of `workbench.action.chat.open`. A request that was cancelled has no metadata. */
export function stateOfResult(result: ChatResult | undefined): RequestState {
  const error = result?.errorDetails;
  if (result === undefined) {
    return { kind: "unavailable", detail: "VS Code's chat did not take the message. Is chat set up?" };
  }
  if (result.metadata?.maxToolCallsExceeded || result.data?.copilotRequestedRoundLimit) {
    return { kind: "limit" };
  }
  if (result.type === "confirmation") {
    return { kind: "waiting" };
  }
  if (error && error.code !== "canceled") {
    const limited = error.isRateLimited || error.isQuotaExceeded;
    return { kind: limited ? "rate_limited" : "failed", detail: error.message ?? "The chat request failed." };
  }
  return { kind: result.metadata && !error ? "finished" : "cancelled" };
}

/** An export names its chat only in finished requests, so a first one is known by its text. */
export function isChat(chat: ExportedChat, conversation: string, text?: string): boolean {
  const requests = chat.requests ?? [];
  const named = requests.map((request) => request.result?.metadata?.sessionId).filter(Boolean);
  if (named.length > 0) {
    return named.includes(conversation);
  }
  return text !== undefined && requests.at(-1)?.message?.text?.trim() === text.trim();
}

/**
 * From two exports of one request. An export calls every unfinished request cancelled, but gives it no
 * duration; and one that waits for the user has waited longer by the second export.
 */
export function stateOfExports(first: ExportedRequest, second: ExportedRequest): RequestState {
  if (second.elapsedMs === undefined) {
    return { kind: (second.timeSpentWaiting ?? 0) > (first.timeSpentWaiting ?? 0) ? "waiting" : "running" };
  }
  return second.modelState?.value === CANCELLED ? { kind: "cancelled" } : stateOfResult(second.result ?? {});
}
