// Which of the editor's models judges when the user has not picked one. The first one listed will not do:
// it may be a small helper model, and weak judges say "done" too early.

export interface ModelInfo {
  vendor: string;
  id: string;
  family: string;
  maxInputTokens: number;
}

const SMALL = /\b(mini|nano|haiku|lite|small|fast|utility)\b/i;
const CAPABLE = /sonnet|gpt-[5-9]|gemini.*pro/i;

export const modelKey = (model: ModelInfo) => `${model.vendor}/${model.id}`;

/** The models that can answer, best first. An agent harness lists models too, but only for its own use. */
export function ranked<Model extends ModelInfo>(models: Model[]): Model[] {
  const rank = ({ id, family }: Model) => (SMALL.test(`${id} ${family}`) ? 2 : CAPABLE.test(family) ? 0 : 1);
  return models
    .filter((model) => model.vendor !== "copilotcli" && model.maxInputTokens > 0)
    .sort((a, b) => rank(a) - rank(b) || b.maxInputTokens - a.maxInputTokens);
}
