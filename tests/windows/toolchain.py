"""Builds, on Debian, what the Windows tests run on: Wine, Windows Python and Windows git."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.e2e.toolchain import apt, once, run

ROOT = Path(__file__).parents[2]
CROSS = "x86_64-w64-mingw32-"
PYTHON = "3.12"
TEST_TOOLS = ("pytest", "pytest-asyncio", "pytest-lsp", "pytest-timeout")
# Wine has its own C runtime. It aborts on a query of `_wmi`, without which `platform` asks another way.
LEFT_OUT = ("api-ms-win-*.dll", "ucrtbase.dll", "_wmi.pyd")

GIT_OPTIONS = (
    *("uname_S=MINGW", "uname_O=Msys", "uname_R=3.0", "uname_M=x86_64", "MSYSTEM=MINGW64"),
    *(f"CC={CROSS}gcc", f"AR={CROSS}ar", f"RC={CROSS}windres -O coff", "CFLAGS=-O0 -w -pipe"),
    *(f"NO_{part}=1" for part in ("OPENSSL", "CURL", "EXPAT", "GETTEXT", "ICONV", "PERL", "TCLTK")),
    *("USE_LIBPCRE=", "USE_NED_ALLOCATOR=", "COMPUTE_HEADER_DEPENDENCIES=no", "LDFLAGS=-static -s"),
)

# Most of the build's time would go into reading Windows' headers, once for each file.
PRECOMPILED_HEADER = """
git-compat-util.h.gch: ; $(CC) $(ALL_CFLAGS) -o $@ git-compat-util.h
SHARING_IT = $(patsubst %.c,%.o,$(wildcard *.c builtin/*.c refs/*.c trace2/*.c))
$(SHARING_IT): private ALL_CFLAGS += -include git-compat-util.h
"""

# Programs written in Rust, as pydantic's core is, take their random numbers from a DLL that Wine 8 lacks.
PROCESS_PRNG = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
"""


def debian_packages():
    # Without the preloader, a program now and then fails to start: its heap lands where Wine needs to map.
    apt(
        "wine",
        "wine64",
        "wine64-preloader",
        "gcc-mingw-w64-x86-64-win32",
        "libz-mingw-w64-dev",
        "make",
        "xz-utils",
    )


def git():
    """The folder of `git.exe`. No registry has one, so it is built from Debian's source."""

    def build(folder):
        with tempfile.TemporaryDirectory() as scratch:
            source = _debian_source("git", Path(scratch))
            for name in ("wrapper.c", "compat/win32/trace2_win32_process_info.c"):
                run("sed", "-i", r"s/^#include <.*>/\L&/", source / name)  # Linux minds a header's case
            run("sed", "-i", "1i #undef DETECT_MSYS_TTY", source / "compat/winansi.c")
            (source / "config.mak").write_text(PRECOMPILED_HEADER)
            for target in ("git-compat-util.h.gch", "git.exe"):
                run("make", f"-j{os.cpu_count()}", *GIT_OPTIONS, target, cwd=source)
            folder.mkdir()
            shutil.copy(source / "git.exe", folder)

    return once("windows-git", " ".join(GIT_OPTIONS), build)


def python():
    """The folder of `python.exe`."""

    def build(folder):
        run(
            *("micromamba", "create", "-y", "-p", folder, "--platform", "win-64", "--no-pyc"),
            *("--override-channels", "-c", "conda-forge", f"python={PYTHON}"),
            env={"CONDA_OVERRIDE_WIN": "10"},
        )
        for pattern in LEFT_OUT:
            for library in folder.rglob(pattern):
                library.unlink()
        (folder / "prng.c").write_text(PROCESS_PRNG)
        run(f"{CROSS}gcc", "-shared", "-o", "bcryptprimitives.dll", "prng.c", cwd=folder)

    return once("windows-python", f"{PYTHON} {LEFT_OUT} {PROCESS_PRNG}", build)


def packages():
    """A `site-packages` of the pinned requirements, as Windows resolves them."""
    pins = [ROOT / "requirements.txt", ROOT / "requirements-dev.txt"]

    def build(folder):
        run(
            *(sys.executable, "-m", "uv", "pip", "install", "--target", folder, "--only-binary", ":all:"),
            *("--python-platform", "windows", "--python-version", PYTHON),
            *("-r", pins[0], "-c", pins[1], *TEST_TOOLS),
        )

    return once("windows-packages", "\n".join([PYTHON, *TEST_TOOLS, *map(Path.read_text, pins)]), build)


def _debian_source(package, scratch):
    """Unpacks its upstream source, from the machine's own mirrors. apt's own lists are not touched."""
    mirrors = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main"
    targets = run("apt-get", "indextargets", "--format", mirrors, "Label: Debian", "Component: main")
    (scratch / "sources.list").write_text("\n".join(set(targets.splitlines())))
    (scratch / "lists" / "partial").mkdir(parents=True)
    private = {
        "Dir::Etc::SourceList": scratch / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": scratch / "lists",
        "Dir::Cache": scratch,
    }
    apt_get = ["apt-get", *(f"-o{name}={value}" for name, value in private.items())]
    run(*apt_get, "update")
    run(*apt_get, "source", "--download-only", package, cwd=scratch)
    (scratch / "source").mkdir()
    [archive] = scratch.glob("*.orig.tar.xz")
    run("tar", "-xf", archive, "--strip-components=1", cwd=scratch / "source")
    return scratch / "source"
