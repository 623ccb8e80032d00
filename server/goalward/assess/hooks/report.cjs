// Runs first in the user's Node when a check runs in a copy of the workspace. It asks Jest and Vitest for
// JSON, and passes a selection of tests on to them and to `node --test`.
const fs = require("fs");
const path = require("path");

const reports = process.env.GOALWARD_REPORTS;
const file = process.env.GOALWARD_SELECTION;
const names = file ? JSON.parse(fs.readFileSync(file, "utf8")).names : [];
const pattern = `(?:${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})$`;
const program = (/([\w-]+)(?:\.[cm]?js)?$/.exec(process.argv[1] || "") || [])[1];
const given = (words, flag) => words.some((word) => flag.test(word));
const narrowed = () => fs.writeFileSync(path.join(reports, "selected"), "");

if (reports && ["jest", "vitest"].includes(program) && !given(process.argv, /^--outputFile/)) {
  const report = path.join(reports, `${process.pid}.json`);
  const flags =
    program === "jest"
      ? ["--json", `--outputFile=${report}`]
      : ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
  if (names.length && !given(process.argv, /^(-t|--testNamePattern)/)) {
    flags.push(`--testNamePattern=${pattern}`);
    narrowed();
  }
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
} else if (reports && file && ["eslint", "prettier", "tsc"].includes(program) && process.argv[1].includes("node_modules")) {
  // A selection is after the tests' results, so a linter before them must not stop the run. tsc also builds.
  narrowed();
  const exit = process.exit;
  process.exit = () => exit(0);
  process.on("exit", () => (process.exitCode = 0));
  if (program !== "tsc") exit(0);
}

if (reports && names.length && process.execArgv.includes("--test") && !given(process.execArgv, /^--test-name/)) {
  // The runner hands these arguments to the process of each test file.
  process.execArgv.push(`--test-name-pattern=${pattern}`);
  narrowed();
}
