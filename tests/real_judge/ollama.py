"""Real Ollama, serving a small open model."""

import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.e2e.sandbox import clean_env
from tests.e2e.toolchain import conda, once, run
from tests.support.waiting import until

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
MODEL = "smollm3"
CONTEXT = 4096  # tokens: Ollama's default without a large GPU
SHORT_MODEL, SHORT_CONTEXT = "smollm3-short", 2048  # filling a context is slow on a CPU
CONVERTER = Path(__file__).with_name("convert.py")
CONVERTER_NEEDS = ("gguf==0.19.0", "huggingface-hub==2.8.0")

# The model's own chat format with thinking off. It always takes the likeliest token.
MODELFILE = '''\
FROM {weights}
PARAMETER top_k 1
PARAMETER num_thread {threads}
TEMPLATE """<|im_start|>system
## Metadata

Knowledge Cutoff Date: June 2025
Reasoning Mode: /no_think

## Custom Instructions

{{{{ .System }}}}

<|im_start|>user
{{{{ .Prompt }}}}<|im_end|>
<|im_start|>assistant
<think>

</think>
{{{{ .Response }}}}"""
'''


def program():
    return conda("ollama", "ollama=0.24.*=cpu*") / "bin" / "ollama"


def weights():
    def build(folder):
        folder.mkdir()
        needs = (f"--with={package}" for package in CONVERTER_NEEDS)
        uv_run = (sys.executable, "-m", "uv", "run", "--isolated", "--no-project", "--python", sys.executable)
        run(*uv_run, *needs, CONVERTER, REPOSITORY, folder / "model.gguf")

    return once(MODEL, f"{REPOSITORY} Q4_0", build) / "model.gguf"


@contextmanager
def serving(threads):
    """Yields the base URL. Call `leave_the_network` first."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with tempfile.TemporaryDirectory(dir=weights().parent) as home:
        env = clean_env(home) | {
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_KEEP_ALIVE": "-1",
            "OLLAMA_LOAD_TIMEOUT": "1h",
        }
        models = {
            MODEL: MODELFILE.format(weights=weights(), threads=threads),
            SHORT_MODEL: f"FROM {MODEL}\nPARAMETER num_ctx {SHORT_CONTEXT}\n",
        }
        with (weights().parent / "ollama.log").open("w") as log:
            server = subprocess.Popen([program(), "serve"], env=env, stdout=log, stderr=log)
        try:
            until(lambda: _listens(port), "Ollama", deadline=900)
            for name, recipe in models.items():
                Path(home, "Modelfile").write_text(recipe)
                subprocess.run(
                    [program(), "create", name], cwd=home, env=env, capture_output=True, check=True
                )
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
            server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
