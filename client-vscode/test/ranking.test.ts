import assert from "node:assert/strict";
import { test } from "node:test";
import { modelKey, ranked } from "../src/judge/ranking";

const model = (vendor: string, id: string, maxInputTokens = 128_000) => ({
  vendor,
  id,
  family: id,
  maxInputTokens,
});

test("a small helper model judges only if there is no other", () => {
  const listed = [
    model("copilotcli", "auto"),
    model("copilot", "gpt-5-mini", 1e6),
    model("ollama", "llama"),
    model("copilot", "gemini-3-pro"),
  ];
  assert.deepEqual(ranked(listed).map(modelKey), [
    "copilot/gemini-3-pro",
    "ollama/llama",
    "copilot/gpt-5-mini",
  ]);
});
