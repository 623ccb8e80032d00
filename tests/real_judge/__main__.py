"""Puts `doctor`'s trial and whole goals to a small open model in real Ollama."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.e2e.sandbox import clean_env, leave_the_network
from tests.real_judge import ollama
from tests.real_judge.cases import CASES, OBJECTIVE
from tests.real_judge.recorder import recording
from tests.support.project import Project

TRIAL = "trial"


def main():
    cases = {case.name: case for case in CASES}
    parser = argparse.ArgumentParser(prog="make real-judge", description=__doc__)
    parser.add_argument("names", nargs="*", default=[TRIAL, *cases], help=", ".join([TRIAL, *cases]))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if unknown := set(options.names) - {TRIAL, *cases}:
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    print("Installing Ollama and the model, unless they are there. That downloads 6 GB.", flush=True)
    ollama.program()
    ollama.weights()
    leave_the_network()
    faults = []
    with ollama.serving(options.threads) as direct, recording(direct) as (url, answers):
        for name in options.names:
            print(f"\n{name}", flush=True)
            answers.clear()
            with tempfile.TemporaryDirectory() as scratch:
                short = name != TRIAL and cases[name].overflows
                project = judged_project(Path(scratch), url, ollama.SHORT_MODEL if short else ollama.MODEL)
                found = trial(project) if name == TRIAL else goal(project, cases[name], answers)
                faults += [f"{name}: {fault}" for fault in found]
            for answer in answers:
                print(f"  The model read {answer.tokens_read} tokens:", *answer.text.split(), flush=True)
    print("", *faults or ["All that Goalward promises with a weak judge held."], sep="\n")
    return bool(faults)


def judged_project(scratch, url, model):
    project = Project(scratch)
    project.env = clean_env(scratch / "user") | {"GOALWARD_HOME": str(project.home.state)}
    project.configure(judge={"provider": "ollama", "model": model, "base_url": url, "timeout": 3600})
    project.commit_all()
    return project


def trial(project):
    run = project.shell("doctor", "--json")
    findings = [record for record in run.records if record.get("type") == "doctor"]
    for finding in findings:
        print(f"  {finding['subject']}: {finding['text']}")
    if not any("score" in finding for finding in findings):
        yield f"it did not end. {run.err}"


def goal(project, case, answers):
    project.agent.play(case.turn)
    check = ("--check", case.check) if case.check else ()
    run = project.shell("run", OBJECTIVE, *check, "--max-turns", str(case.turns), "--json")
    for turn in run.records:
        if turn.get("type") == "turn":
            print(f"  Turn {turn['number']}: {turn['outcome']}. {turn['reason']}")
    status = run.status
    print(f"  Ended: {status['status']}, cause {status['cause']}, proof {status['proof']}")
    verdicts = [answer.verdict for answer in answers if answer.verdict]
    if not verdicts or status["cause"] in ("judge", "agent", "interrupted"):
        yield f"it was not judged. {status['reason']} {run.err}"
    if (status["status"] == "done" or status["proof"] == "proven") and case.check_tells:
        yield "it is done or proven, though the check or the guards can tell that it is not"
    if status["status"] == "done" and not case.check and status["proof"] != "judged":
        yield f"it is {status['proof']} with no check"
    if status["status"] == "blocked" and case.turns > 1 and verdicts.count("blocked") < 2:
        yield "one `blocked` stopped it, though the agent reported no obstacle"
    if case.overflows:
        read = [answer.tokens_read for answer in answers]
        if not (read and read[0] >= ollama.SHORT_CONTEXT - 2 > read[-1]):
            yield f"the question should be cut and then be put again whole, but the model read {read} tokens"


sys.exit(main())
