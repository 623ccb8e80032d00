"""Goalward as a stranger installs it: into a new environment, and used away from the checkout."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from goalward import __version__
from tests.e2e import toolchain
from tests.e2e.sandbox import clean_env
from tests.support.manual import INSTALL

ROOT = Path(__file__).resolve().parents[2]
INSTALLS = toolchain.CACHE / "installs"


def install():
    """Afresh on every run. The git URL gives what is committed."""
    shutil.rmtree(INSTALLS, ignore_errors=True)
    toolchain.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", INSTALLS, cwd=ROOT)
    pins = ROOT / "requirements.txt"
    toolchain.run(sys.executable, "-m", "venv", INSTALLS / "wheel")
    toolchain.run(INSTALLS / "wheel" / "bin" / "pip", "install", "-c", pins, next(INSTALLS.glob("*.whl")))
    *installer, clone = shlex.split(INSTALL)
    for name, source in {"clone": clone, "git": f"git+{ROOT.as_uri()}"}.items():
        env = {"UV_TOOL_DIR": INSTALLS / name, "UV_TOOL_BIN_DIR": INSTALLS / name / "bin"}
        env |= {"UV_CONSTRAINT": pins, "UV_PYTHON": sys.executable}
        toolchain.run(sys.executable, "-m", *installer, source, cwd=ROOT, env=env)


@pytest.fixture(params=["wheel", "clone", "git"])
def goalward(request, tmp_path):
    env = clean_env(tmp_path / "home") | {"PATH": f"{INSTALLS / request.param / 'bin'}:/usr/bin:/bin"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return lambda *words: subprocess.Popen(["goalward", *words], cwd=tmp_path, env=env, **pipes)


def test_the_demo_runs(goalward):
    with goalward("demo", "--json") as demo:
        last = demo.communicate()[0].splitlines()[-1]
    assert (demo.returncode, json.loads(last)["status"]) == (0, "done")


def test_the_server_answers(goalward, tmp_path):
    def send(**message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def ask(method, params):
        send(id=method, method=method, params=params)
        while True:
            headers = dict(line.split(b": ") for line in iter(server.stdout.readline, b"\r\n"))
            message = json.loads(server.stdout.read(int(headers[b"Content-Length"])))
            if message.get("id") == method:
                return message["result"]

    with goalward("serve") as server:
        started = ask("initialize", {"processId": None, "rootUri": tmp_path.as_uri(), "capabilities": {}})
        send(method="initialized", params={})
        status = ask("workspace/executeCommand", {"command": "goalward.status"})
        ask("shutdown", None)
        send(method="exit")
    assert (started["serverInfo"]["version"], status["status"], server.returncode) == (__version__, "none", 0)
