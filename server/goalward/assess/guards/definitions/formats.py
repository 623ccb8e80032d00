"""Settings files of any format, as flat keys such as `tool.ruff.lint.ignore`."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator
from xml.etree import ElementTree

from tree_sitter import Node

from goalward.assess.guards import paths
from goalward.assess.guards.syntax import LARGEST_SOURCE, UnreadableError, parse, parts
from goalward.assess.guards.tokens import tokens_of

Settings = dict[str, list[str]]

_GRADLE_PIECE = re.compile(r"[{}]|[^{}\n]+")
_MOST_VALUES = 50_000


def read_settings(path: str, source: str | None) -> Settings:
    """Raises UnreadableError."""
    if source and len(source) > LARGEST_SOURCE:
        raise UnreadableError
    settings: Settings = {}
    try:
        for count, (key, value) in enumerate(_pairs(path, source) if source else ()):
            if count > _MOST_VALUES:
                raise UnreadableError
            settings.setdefault(key.removeprefix("."), []).append(value)
    except (ValueError, configparser.Error, ElementTree.ParseError, RecursionError) as error:
        raise UnreadableError from error
    return settings


def _pairs(path: str, source: str) -> Iterator[tuple[str, str]]:
    name = posixpath.basename(path)
    if name.endswith(".toml"):
        return _flat("", tomllib.loads(source))
    if name.endswith((".yml", ".yaml")):
        return _flat("", _yaml(source))
    if name.endswith(".xml"):
        return _xml("", ElementTree.fromstring(source))
    if name.endswith((".gradle", ".gradle.kts")):
        return _gradle(source)
    if language := paths.language_of(path):
        return _script("", parse(language, source))
    if name.endswith((".json", ".jsonc")) or source.lstrip().startswith("{"):
        return _script("", parse("javascript", f"({source}\n)"))  # tools allow comments in their JSON
    if name.endswith(("ignore", ".config", ".opts")):
        return (("ignore", line.strip()) for line in source.split("\n") if line.strip()[:1] not in ("", "#"))
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    parser.read_string(source)
    return (
        (f"{section}.{key}", item)
        for section in parser.sections()
        for key, value in parser.items(section)
        for item in re.findall(r"[^\s,]+", value)
    )


def _yaml(source: str) -> object:
    import yaml

    try:
        return yaml.safe_load(source)
    except yaml.YAMLError as error:
        raise UnreadableError from error


def _flat(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(f"{key}.{name}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _flat(key, inner)
    else:
        yield key, str(value)


def _xml(key: str, element: ElementTree.Element) -> Iterator[tuple[str, str]]:
    for child in element:
        name = child.findtext("{*}artifactId") or child.get("name") or child.tag.rpartition("}")[2]
        yield from _xml(f"{key}.{name}", child)
    yield from ((f"{key}.{name}", value) for name, value in element.items())
    if value := (element.text or "").strip():
        yield key, value


def _gradle(source: str) -> Iterator[tuple[str, str]]:
    blocks: list[str] = []
    last = ""
    for piece in map(str.strip, _GRADLE_PIECE.findall(source)):
        if piece == "{":
            blocks.append(last)
        elif piece == "}":
            del blocks[-1:]
        elif piece and not piece.startswith("//"):
            last = re.split(r"[ =]", piece, maxsplit=1)[0][:80]
            yield ".".join([*blocks[:8], last]), piece.removeprefix(last).strip(" =").replace("'", '"')


def _script(key: str, node: Node) -> Iterator[tuple[str, str]]:
    """The properties of every object literal, wherever it stands."""
    for child in parts(node):
        if child.type == "pair":
            name, value = parts(child)[0], parts(child)[-1]
            inner = f"{key}.{_plain(name)}"
            for item in parts(value) if value.type == "array" else [value]:
                yield from _script(inner, item) if item.type == "object" else [(inner, _plain(item))]
        else:
            yield from _script(key, child)


def _plain(node: Node) -> str:
    return "".join(token.removeprefix('"') for token in tokens_of(node))
