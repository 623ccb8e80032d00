// Runs first in the user's Node when a check runs in a copy of the workspace: asks Jest and Vitest for JSON.
const path = require("path");

const reports = process.env.GOALWARD_REPORTS;
const runner = /(?:^|[\\/])(jest|vitest)(?:\.[cm]?js)?$/.exec(process.argv[1] || "");
if (reports && runner && !process.argv.some((word) => word.startsWith("--outputFile"))) {
  const file = path.join(reports, `${process.pid}.json`);
  const flags =
    runner[1] === "jest"
      ? ["--json", `--outputFile=${file}`]
      : ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
}
