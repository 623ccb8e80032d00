import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { environmentFor, install, removeUnused } from "../src/server/install";

function folders(t: TestContext) {
  const root = mkdtempSync(join(tmpdir(), "goalward-test-"));
  t.after(() => rmSync(root, { recursive: true }));
  const [bundle, storage] = [join(root, "bundle"), join(root, "storage")];
  mkdirSync(bundle);
  writeFileSync(join(bundle, "goalward.whl"), "one");
  writeFileSync(join(bundle, "requirements.txt"), "");
  return { root, bundle, storage };
}

test("each build of the server has an environment of its own", async (t) => {
  const { bundle, storage } = folders(t);
  const first = await environmentFor(bundle, storage);
  assert.equal(await environmentFor(bundle, storage), first);
  writeFileSync(join(bundle, "goalward.whl"), "two");
  assert.notEqual(await environmentFor(bundle, storage), first);
});

test("without Python the error says what is needed, and nothing is left behind", async (t) => {
  const { root, bundle, storage } = folders(t);
  const installation = { bundle, storage, env: { PATH: root }, report() {}, log() {} };
  await assert.rejects(install(installation, await environmentFor(bundle, storage)), /uv, or Python 3\.11/);
  assert.deepEqual(readdirSync(storage), []);
});

test("only environments that have long been unused are removed", async (t) => {
  const { storage } = folders(t);
  const names = ["server-old", "server-current", "server-recent", "other"];
  for (const name of names) {
    mkdirSync(join(storage, name), { recursive: true });
    if (name !== "server-recent") {
      utimesSync(join(storage, name), 0, 0);
    }
  }
  await removeUnused(storage, join(storage, "server-current"));
  assert.deepEqual(
    names.filter((name) => !existsSync(join(storage, name))),
    ["server-old"],
  );
});
