// Tells the hook script where to find Node, itself and this window's server. Hooks inherit `process.env`.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export class HookFolder {
  /** Only the user can read it. */
  readonly path: string;

  /** `storage` is not the temporary folder, which some systems clean out under a window left open. */
  constructor(storage: string, script: string) {
    mkdirSync(storage, { recursive: true });
    this.path = mkdtempSync(join(storage, "window-"));
    process.env.GOALWARD_HOOK_NODE = process.execPath;
    process.env.GOALWARD_HOOK_SCRIPT = script;
    process.env.GOALWARD_HOOK_FOLDER = this.path;
  }

  /** While a server is expected, a command that is typed in chat waits for it. */
  expectServer(expected: boolean): void {
    if (expected) {
      writeFileSync(join(this.path, "expected"), "");
    } else {
      for (const name of ["expected", "listening", "endpoint.json"]) {
        rmSync(join(this.path, name), { force: true });
      }
    }
  }

  dispose(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}

/** The server's children, agents and checks among them, have no business with the hooks. */
export function withoutHookVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("GOALWARD_HOOK_")));
}
