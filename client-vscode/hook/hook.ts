// VS Code runs this for every chat, goal or not. It forwards the event to the window's server, which
// decides everything. Whatever goes wrong, it exits with 0 and no output, so the chat goes on unharmed.
// For a chat with no goal it loads nothing that Node has not loaded already.

import { existsSync, readFileSync } from "node:fs";

const FOR_GOALWARD = /^\s*\/(goal|goalward|subgoal)(\s|$)|\(Goalward ref [0-9a-f]{8}\)\s*$/i;
const START_MILLISECONDS = 10 * 60 * 1000;

const folder = process.env.GOALWARD_HOOK_FOLDER;
const has = (name: string) => existsSync(`${folder}/${name}`);

function hasGoal(chat: string): boolean {
  return has("listening") && readFileSync(`${folder}/listening`, "utf8").split("\n").includes(chat);
}

function forward(event: unknown): void {
  const { port, token } = JSON.parse(readFileSync(`${folder}/endpoint.json`, "utf8"));
  const net: typeof import("node:net") = require("node:net");
  // The connection stays open while the server thinks: closing it says that the user pressed stop.
  const socket = net.connect(port, "127.0.0.1");
  socket.write(`${JSON.stringify({ token, body: event })}\n`);
  let answer = "";
  socket.on("data", (data) => {
    answer += data;
  });
  socket.on("end", () => process.stdout.write(JSON.parse(answer).result ?? ""));
}

function forwardOnceStarted(event: unknown, deadline: number): void {
  if (has("endpoint.json")) {
    forward(event);
  } else if (has("expected") && Date.now() < deadline) {
    setTimeout(forwardOnceStarted, 100, event, deadline);
  }
}

process.on("uncaughtException", () => process.exit(0));

// On Windows, the stop button kills only the PowerShell that started this. Signal 0 throws once that is gone.
const parent = process.ppid;
setInterval(() => process.kill(parent, 0), 250).unref();

const event = JSON.parse(readFileSync(0, "utf8"));
if (folder && (hasGoal(event.session_id) || FOR_GOALWARD.test(event.prompt ?? ""))) {
  forwardOnceStarted(event, Date.now() + START_MILLISECONDS);
}
