"""Commands that only read. An option that is not listed may write, run something or read elsewhere."""

import re
from collections.abc import Sequence

from goalward.runner.approvals.git import git_only_reads
from goalward.runner.approvals.options import Arguments, Options
from goalward.runner.approvals.place import Place

_GREP = Options(
    "-EFGPiyvwxcLloqsbHhnTZzaIrRU -emABC= -f@ --extended-regexp --fixed-strings --perl-regexp --ignore-case "
    "--invert-match --word-regexp --line-regexp --count --color --colour --files-with-matches --quiet "
    "--text --files-without-match --only-matching --no-messages --with-filename --no-filename --line-number "
    "--null --recursive --line-buffered --regexp= --file@ --max-count= --after-context= --before-context= "
    "--context= --include= --exclude= --exclude-dir= --binary-files="
)
_ENDS = Options("-qvz -nc= --lines= --bytes= --quiet")
_SUMS = Options("-bt")

_READERS = {
    "cat": Options("-AbeEnstTuv --number --show-all"),
    "head": _ENDS,
    "tail": _ENDS,
    "ls": Options(
        "-1aAbBcCdfFgGhiklmnopqQrRsStuUvxX --all --almost-all --color --recursive --human-readable "
        "--classify --group-directories-first --full-time --reverse --sort= --time-style= --ignore="
    ),
    "tree": Options("-a -d -f -F -L= -I= -P= --dirsfirst --gitignore --noreport --prune", whole=True),
    "wc": Options("-clmwL --lines --words --bytes --chars"),
    "nl": Options("-p -bwnsvi="),
    "tac": Options(""),
    "cut": Options("-s -bcdf= --complement --delimiter= --fields= --characters="),
    "sort": Options("-bdfghiMnrsuVz -kt= --reverse --unique --numeric-sort --key="),
    "uniq": Options("-cdiu -fsw= --count"),
    "comm": Options("-123"),
    "cmp": Options("-bls"),
    "diff": Options("-abBciNpqrsuwy -UCx= --brief --color --recursive --unified --exclude="),
    "column": Options("-t -s="),
    "od": Options("-abcdovx -AjNt="),
    "stat": Options("-L -c= --format="),
    "file": Options("-bi --mime --mime-type"),
    "du": Options("-achkms -d= --max-depth= --exclude="),
    "realpath": Options("-ems"),
    "readlink": Options("-efmn"),
    "md5sum": _SUMS,
    "sha1sum": _SUMS,
    "sha256sum": _SUMS,
    "test": Options("-defLnrswxz"),
    "grep": _GREP,
    "egrep": _GREP,
    "fgrep": _GREP,
    "rg": Options(
        "-FPisSvwxclLoqnNHIpUau0. -egtTmABCMrjd= -f@ --fixed-strings --pcre2 --ignore-case --smart-case "
        "--count --case-sensitive --invert-match --word-regexp --count-matches --files --files-with-matches "
        "--hidden --files-without-match --only-matching --quiet --line-number --no-line-number "
        "--with-filename --json --no-filename --heading --no-heading --column --vimgrep --multiline "
        "--multiline-dotall --no-ignore --no-messages --stats --trim --text --follow --regexp= --file@ "
        "--glob= --iglob= --type= --type-not= --max-count= --after-context= --before-context= --context= "
        "--max-columns= --max-depth= --color= --sort= --replace="
    ),
    "sed": Options("-nErsz -e= --quiet --regexp-extended --expression="),
    "jq": Options("-cCeMjrRsS --raw-output --compact-output --sort-keys --slurp"),
    "find": Options(
        "-name= -iname= -path= -ipath= -wholename= -regex= -iregex= -regextype= -type= -maxdepth= "
        "-mindepth= -size= -mtime= -mmin= -newer@ -newermt= -perm= -printf= -empty -executable -not -a -and "
        "-o -or -prune -print -print0 -ls -quit -depth -xdev -P",
        whole=True,
    ),
}
# Their arguments are only text.
_SPEAKERS = {"echo", "pwd", "true", "false", ":", "basename", "dirname", "tr", "which", "sleep"}
_VERSIONED = re.compile(r"python[\d.]*|pip3?|node|npm|git|cargo|rustc|make|java|ruby|pytest|ruff|uv")

_SED_ADDRESS = r"(?:\d+|\$|/(?:[^/\\\[\n]|\\.|\[[^]/\\\[\n]+\])*+/)"
_SED_PART = r"(?:[^/\\\[\n]|\\.|\[[^]/\\\[\n]+\])*+"
# Printing, deleting and substituting. sed's other commands can write files and run programs.
_SED_SCRIPT = re.compile(
    rf"(?: *(?:{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?)?!?"
    rf"(?:[pdq=]|s/{_SED_PART}/(?:[^/\\\n]|\\.)*+/[gpiI\d]*+) *(?:;|\Z))++"
)
_JQ_OUTSIDE = re.compile(r"\benv\b|\$ENV|\b(import|include|modulemeta)\b")


def only_reads(words: Sequence[str], place: Place) -> bool:
    """May raise NotUnderstood."""
    program, *rest = words
    program = re.sub(r"^(/usr)?/bin/", "", program)
    if program in _SPEAKERS or (program == "command" and rest[:1] == ["-v"]):
        return True
    if program == "printf":  # it can also set variables
        return bool(rest) and not re.search(r"^-|%[^%a-z]*n", rest[0])
    if (rest == ["--version"] and _VERSIONED.fullmatch(program)) or [program, *rest] == ["go", "version"]:
        return True
    if program == "git":
        return git_only_reads(rest, place)
    if program not in _READERS or (program == "find" and "--" in rest):
        return False
    given = _READERS[program].read(rest)
    paths = _paths(program, given)
    if paths is None or not place.holds([*paths, *given.files]):
        return False
    return not _follows_links(program, given) or place.holds_links_below(paths or ["."])


def _paths(program: str, given: Arguments) -> list[str] | None:
    """The operands that name files to read. None if the operands ask for more than reading."""
    operands = given.operands
    if program.endswith("grep") or program == "rg":
        return operands if given.has("-e", "--regexp", "-f", "--file", "--files") else operands[1:]
    if program == "sed":
        scripts = given.values("-e", "--expression")
        harmless = all(map(_SED_SCRIPT.fullmatch, scripts or operands[:1]))
        return operands[0 if scripts else 1 :] if harmless else None
    if program == "jq":
        return None if any(map(_JQ_OUTSIDE.search, operands[:1])) else operands[1:]
    if program == "uniq" and len(operands) > 1:  # the second is written
        return None
    return operands


def _follows_links(program: str, given: Arguments) -> bool:
    if program == "rg":
        return given.has("-L", "--follow")
    return program == "diff" or (program.endswith("grep") and given.has("-R"))
