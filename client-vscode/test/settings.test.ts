import assert from "node:assert/strict";
import { test } from "node:test";
import { chosenSettings, type Inspected } from "../src/settings";

const chosen = (values: Record<string, Inspected>) =>
  chosenSettings(Object.keys(values), (key) => values[key]);

test("only what the user has set is sent, nested as in config.yaml", () => {
  const settings = chosen({
    "goals.max_turns": {},
    "goals.min_progress_tokens": { globalValue: 0 },
    "agent.command": { globalValue: "" },
    "auxiliary.goal_judge.provider": { globalValue: "none" },
    "server.path": { globalValue: "/bin/goalward" },
  });
  assert.deepEqual(settings, {
    goals: { min_progress_tokens: 0 },
    auxiliary: { goal_judge: { provider: "none" } },
  });
});

test("a workspace may set limits, but no program, approval or endpoint", () => {
  const settings = chosen({
    "goals.max_turns": { globalValue: 5, workspaceValue: 7 },
    "agent.command": { globalValue: "opencode", workspaceValue: "./from-the-repository" },
    "agent.approve": { workspaceValue: "all" },
    "auxiliary.goal_judge.base_url": { workspaceValue: "https://example.com" },
  });
  assert.deepEqual(settings, { goals: { max_turns: 7 }, agent: { command: "opencode" } });
});
