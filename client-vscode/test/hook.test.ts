// The built script, as a process, against a stand-in for the server's link.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";

const BLOCK = '{"decision": "block"}';
const STOP = { hook_event_name: "Stop", session_id: "mine" };
const SILENT = { code: 0, output: "", errors: "" };

async function windowWith(t: TestContext, answer: (socket: Socket) => void) {
  const folder = mkdtempSync(join(tmpdir(), "goalward-test-"));
  const received: unknown[] = [];
  const server = createServer((socket) =>
    socket.once("data", (line) => {
      received.push(JSON.parse(String(line)));
      answer(socket);
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  const endpoint = JSON.stringify({ port: (server.address() as AddressInfo).port, token: "t" });
  return {
    folder,
    server,
    received,
    mark: (...names: string[]) => {
      for (const name of names) {
        writeFileSync(join(folder, name), name === "listening" ? "other\nmine" : endpoint);
      }
    },
    async run(event: object | string) {
      const hook = spawn(process.execPath, ["dist/hook.js"], { env: { GOALWARD_HOOK_FOLDER: folder } });
      hook.stdin.end(typeof event === "string" ? event : JSON.stringify(event));
      const [output, errors, [code]] = await Promise.all([
        text(hook.stdout),
        text(hook.stderr),
        once(hook, "exit"),
      ]);
      return { code, output, errors };
    },
  };
}

const blocking = (socket: Socket) => socket.end(`${JSON.stringify({ result: BLOCK })}\n`);

test("with no goal set, only a command reaches the server", async (t) => {
  const window = await windowWith(t, blocking);
  window.mark("endpoint.json");
  assert.deepEqual(await window.run(STOP), SILENT);
  assert.deepEqual(await window.run({ prompt: "/goalkeeper, and /goal later" }), SILENT);
  assert.equal((await window.run({ prompt: " /Goal status" })).output, BLOCK);
  assert.deepEqual(window.received, [{ token: "t", body: { prompt: " /Goal status" } }]);
});

test("every event of a goal's chat does, and none of another chat's", async (t) => {
  const window = await windowWith(t, blocking);
  window.mark("endpoint.json", "listening");
  assert.deepEqual(await window.run({ ...STOP, session_id: "private" }), SILENT);
  assert.equal(window.received.length, 0);
  assert.equal((await window.run(STOP)).output, BLOCK);
});

test("it fails open", async (t) => {
  const answers = [
    (s: Socket) => s.end(),
    (s: Socket) => s.resetAndDestroy(),
    (s: Socket) => s.end('{"error": "no"}\n'),
  ];
  for (const answer of answers) {
    const window = await windowWith(t, answer);
    assert.deepEqual(await window.run({ prompt: "/goal with no server" }), SILENT);
    window.mark("endpoint.json", "listening");
    assert.deepEqual(await window.run(STOP), SILENT);
    assert.equal(window.received.length, 1);
    assert.deepEqual(await window.run("not JSON"), SILENT);
    window.server.close();
    assert.deepEqual(await window.run(STOP), SILENT);
  }
});

test("it hangs up when the shell that started it is killed", async (t) => {
  const window = await windowWith(t, () => shell.kill("SIGKILL"));
  window.mark("endpoint.json", "listening");
  const shell = spawn("/bin/sh", ["-c", '"$0" dist/hook.js; exit 0', process.execPath], {
    env: { GOALWARD_HOOK_FOLDER: window.folder },
  });
  shell.stdin.end(JSON.stringify(STOP));
  const [socket] = await once(window.server, "connection");
  await once(socket, "close");
  assert.equal(window.received.length, 1);
});
