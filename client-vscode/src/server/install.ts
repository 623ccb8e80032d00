// Installs the wheel that the extension carries into an environment of its own.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

export interface Installation {
  /** Holds the wheel and requirements.txt. */
  bundle: string;
  storage: string;
  env: NodeJS.ProcessEnv;
  report(step: string): void;
  log(text: string): void;
}

const WINDOWS = process.platform === "win32";
const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
const NEW_ENOUGH = "import sys, ensurepip, venv; sys.exit(sys.version_info < (3, 11))";
const UNUSED_MILLISECONDS = 14 * 24 * 3600 * 1000;

/** Adds the usual program folders to PATH, which an editor that is started from the desktop may lack. */
export function withUsualFolders(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const key = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  const usual = [
    join(homedir(), ".local", "bin"),
    ...(WINDOWS ? [] : ["/opt/homebrew/bin", "/usr/local/bin"]),
  ];
  const folders = new Set([...(env[key]?.split(delimiter) ?? []), ...usual]);
  return { ...env, [key]: [...folders].join(delimiter) };
}

export function pythonIn(environment: string): string {
  return WINDOWS ? join(environment, "Scripts", "python.exe") : join(environment, "bin", "python");
}

/** Where this very build of the server is, or will be, installed. */
export async function environmentFor(bundle: string, storage: string): Promise<string> {
  const hash = createHash("sha256");
  for (const file of await bundledFiles(bundle)) {
    hash.update(await fs.readFile(file));
  }
  return join(storage, `server-${hash.digest("hex").slice(0, 12)}`);
}

/**
 * Builds in a temporary folder and renames it, so a failure leaves nothing and two windows can do it at
 * once.
 */
export async function install(installation: Installation, environment: string): Promise<void> {
  await fs.mkdir(installation.storage, { recursive: true });
  const draft = await fs.mkdtemp(`${environment}-`);
  try {
    await build(installation, draft);
    if (!existsSync(pythonIn(environment))) {
      await fs.rm(environment, { recursive: true, force: true }); // its Python has been uninstalled
      await fs.rename(draft, environment);
    }
  } catch (error) {
    if (!existsSync(pythonIn(environment))) {
      throw error;
    }
  } finally {
    await fs.rm(draft, { recursive: true, force: true });
  }
}

/** Another window may still run an older build, so only those that have long been unused go. */
export async function removeUnused(storage: string, inUse: string): Promise<void> {
  await fs.utimes(inUse, new Date(), new Date());
  for (const name of await fs.readdir(storage)) {
    const folder = join(storage, name);
    if (name.startsWith("server-") && Date.now() - (await fs.stat(folder)).mtimeMs > UNUSED_MILLISECONDS) {
      await fs.rm(folder, { recursive: true, force: true });
    }
  }
}

async function build({ bundle, storage, env, report, log }: Installation, folder: string): Promise<void> {
  const run = async (program: string, ...args: string[]) => {
    log([program, ...args].join(" "));
    try {
      await promisify(execFile)(program, args, { cwd: storage, env, maxBuffer: 2 ** 26, windowsHide: true });
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string };
      log(stderr || message);
      throw new Error((stderr?.trim() || message).split("\n").at(-1));
    }
  };
  const works = (program: string, ...args: string[]) =>
    run(program, ...args).then(
      () => true,
      () => false,
    );
  const [wheel, requirements] = await bundledFiles(bundle);
  const packages = ["--quiet", "--no-deps", "--requirement", requirements, wheel];

  report("looking for Python");
  if (await works("uv", "--version")) {
    await run("uv", "venv", "--quiet", "--no-project", "--python", ">=3.11", folder);
    report("installing packages");
    return run("uv", "pip", "install", "--compile-bytecode", "--python", pythonIn(folder), ...packages);
  }
  for (const python of PYTHONS) {
    if (await works(python, "-I", "-c", NEW_ENOUGH)) {
      await run(python, "-I", "-m", "venv", folder);
      report("installing packages");
      return run(pythonIn(folder), "-I", "-m", "pip", "install", "--disable-pip-version-check", ...packages);
    }
  }
  throw new Error("It needs uv, or Python 3.11 or later with its venv module, and neither is on PATH.");
}

async function bundledFiles(bundle: string): Promise<[wheel: string, requirements: string]> {
  const wheel = (await fs.readdir(bundle).catch(() => [])).find((name) => name.endsWith(".whl"));
  if (!wheel) {
    throw new Error("This build of the extension carries no server. Set goalward.server.path.");
  }
  return [join(bundle, wheel), join(bundle, "requirements.txt")];
}
