import assert from "node:assert/strict";
import { test } from "node:test";
import { type ChatResult, isChat, stateOfExports, stateOfResult } from "../src/localChat/requestState";

const metadata = { sessionId: "ours" };

test("each way a request ends is told apart", () => {
  const endings: [ChatResult | undefined, string][] = [
    [{ metadata }, "finished"],
    [{}, "cancelled"],
    [{ metadata, errorDetails: { code: "canceled", message: "Canceled" } }, "cancelled"],
    [{ type: "confirmation" }, "waiting"],
    [{ type: "confirmation", data: { copilotRequestedRoundLimit: 75 } }, "limit"],
    [{ metadata: { maxToolCallsExceeded: true } }, "limit"],
    [{ metadata, errorDetails: { message: "HTTP 500" } }, "failed"],
    [{ metadata, errorDetails: { message: "Slow down", isRateLimited: true } }, "rate_limited"],
    [undefined, "unavailable"],
  ];
  assert.deepEqual(
    endings.map(([result]) => stateOfResult(result).kind),
    endings.map(([, kind]) => kind),
  );
});

test("an unfinished request is not taken for a cancelled one", () => {
  const running = { modelState: { value: 2 }, timeSpentWaiting: 40 };
  assert.equal(stateOfExports(running, running).kind, "running");
  assert.equal(stateOfExports(running, { ...running, timeSpentWaiting: 55 }).kind, "waiting");
  assert.equal(stateOfExports(running, { ...running, elapsedMs: 900 }).kind, "cancelled");
});

test("a chat is known by its id, and by its text only until it has one", () => {
  const first = { message: { text: "/goal fix it " } };
  assert.ok(isChat({ requests: [first] }, "ours", "/goal fix it"));
  assert.ok(isChat({ requests: [{ result: { metadata } }, first] }, "ours"));
  assert.ok(!isChat({ requests: [{ result: { metadata } }, first] }, "another", "/goal fix it"));
  assert.ok(!isChat({}, "ours"));
});
