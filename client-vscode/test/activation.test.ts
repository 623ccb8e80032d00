import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { compileFunction } from "node:vm";

/** Has `known`, and can otherwise be read, called, constructed and extended to no effect. */
function anything(known: Record<string | symbol, unknown> = {}): unknown {
  function target() {}
  const fixed: typeof known = { prototype: target.prototype, [Symbol.toPrimitive]: () => "", ...known };
  return new Proxy(target, {
    get: (_, key) => (key in fixed ? fixed[key] : anything()),
    set: () => true,
    apply: () => anything(),
    construct: () => anything() as object,
  });
}

const refuse = () => {
  throw new Error("not supported in this editor");
};
const EDITORS = {
  "has no language-model API": undefined,
  "has only part of the language-model API": { selectChatModels: async () => [] },
  "lets the language-model API throw": {
    selectChatModels: refuse,
    registerTool: refuse,
    onDidChangeChatModels: refuse,
  },
};

for (const [editor, lm] of Object.entries(EDITORS)) {
  test(`the extension activates in an editor that ${editor}`, (t) => {
    const storage = mkdtempSync(join(tmpdir(), "goalward-"));
    t.after(() => rmSync(storage, { recursive: true }));
    const commands: string[] = [];
    const known = {
      lm,
      commands: anything({ registerCommand: (name: string) => commands.push(name) }),
      workspace: anything({ isTrusted: false, workspaceFolders: [] }),
    };
    // The bundle copies the module's properties when it loads, so the rest come from its prototype.
    const vscode = Object.setPrototypeOf(known, anything() as object);
    const module = { exports: {} as { activate(context: object): void } };
    const load = compileFunction(readFileSync("dist/extension.js", "utf8"), ["module", "require"]);
    load(module, (name: string) => (name === "vscode" ? vscode : require(name)));

    const packageJSON = JSON.parse(readFileSync("package.json", "utf8"));
    module.exports.activate({
      subscriptions: [],
      extension: { packageJSON },
      globalStorageUri: { fsPath: storage },
      asAbsolutePath: (path: string) => path,
      secrets: anything(),
    });
    assert.equal(commands.length, packageJSON.contributes.commands.length);
  });
}
