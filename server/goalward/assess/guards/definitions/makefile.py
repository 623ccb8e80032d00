"""The rules and variables of a makefile, or of a justfile."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

_VARIABLE = re.compile(r"(?:(?:export|override) )*([\w.-]+) ?(?::{0,3}|[?+!])=")
_INCLUDE = re.compile(r"(?:-include|sinclude|include|import) (.*)")
_CONDITIONAL = re.compile(r"(ifeq|ifneq|ifdef|ifndef|else|endif)\b")


@dataclass
class Makefile:
    """Lines are kept without comments and spare spaces."""

    rules: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    prerequisites: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    variables: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    exported: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)


def read_makefile(source: str, *, indented_recipes: bool) -> Makefile:
    makefile = Makefile()
    receivers: list[list[str]] = []
    conditions: list[str] = []
    defining = False
    for raw in source.replace("\\\n", " ").split("\n"):
        line = " ".join(raw.split())
        if not line or line.startswith("#"):
            continue
        if defining or raw.startswith((" ", "\t") if indented_recipes else "\t"):
            defining = defining and line != "endef"
            for lines in receivers:
                lines += [*conditions[-3:], line.lstrip("@")]
            continue
        line = line.partition("#")[0].rstrip()
        if conditional := _CONDITIONAL.match(line):
            conditions = conditions[:-1] if conditional[1] == "endif" else [*conditions[-8:], line]
        elif line.startswith("define "):
            defining, receivers = True, [makefile.variables[line.split()[1]]]
        elif include := _INCLUDE.match(line):
            makefile.includes += include[1].replace("'", "").replace('"', "").split()
        elif variable := _VARIABLE.match(line):
            makefile.variables[variable[1]] += [*conditions, line[variable.end() :].strip()]
            makefile.exported += [variable[1]] if line.startswith("export ") else []
        elif ":" in line:
            targets, _, rest = line.partition(":")
            needed, _, recipe = rest.lstrip(":").partition(";")
            receivers = [makefile.rules[target] for target in targets.split()[:100]]
            for target in targets.split()[:100]:
                makefile.prerequisites[target] += needed.split()
                makefile.rules[target] += [recipe.strip()] if recipe.strip() else []
    return makefile
