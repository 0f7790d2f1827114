"""Reads docstrings in the Google, NumPy and Sphinx styles."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Container

_PARAMETERS = {
    "args",
    "arguments",
    "attributes",
    "keyword args",
    "keyword arguments",
    "other parameters",
    "parameters",
    "params",
}
_RETURNS = {"return", "returns", "yield", "yields"}
_SPHINX_PARAMETERS = {"param", "parameter", "arg", "argument", "key", "keyword", "ivar", "var"}


class Docstring:
    def __init__(self) -> None:
        # Everything that is not about one parameter or the result.
        self.text = ""
        self.returns = ""
        self.hints: dict[str, str] = {}
        self.types: dict[str, str] = {}
        self.tags: list[str] = []


def parse_docstring(source: str, known_tags: Container[str] = ()) -> Docstring:
    """Takes a docstring whose indentation has been cleaned, as by `inspect.getdoc`."""
    docstring = Docstring()
    lines = []
    for line in source.splitlines():
        words = line.split()
        if words and all(word[0] == "@" and word[1:] in known_tags for word in words):
            docstring.tags += [word[1:] for word in words]
        else:
            lines.append(line.rstrip())
    kept = []
    at = 0
    while at < len(lines):
        end = _read_numpy(lines, at, docstring) or _read_google(lines, at, docstring)
        end = end or _read_sphinx(lines, at, docstring)
        if not end:
            kept.append(lines[at])
        at = end or at + 1
    docstring.text = re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
    return docstring


def _read_numpy(lines: list[str], at: int, docstring: Docstring) -> int | None:
    title = lines[at].strip().lower()
    if title not in _PARAMETERS | _RETURNS or not _is_underlined(lines, at):
        return None
    end = next((later for later in range(at + 2, len(lines)) if _is_underlined(lines, later)), len(lines))
    entries = _entries(lines[at + 2 : end])
    if title in _RETURNS:
        docstring.returns = " ".join(rest or head for head, rest in entries)
        return end
    for head, rest in entries:
        names, _, kind = head.partition(":")
        for name in names.split(","):
            _note(docstring, name, kind, rest)
    return end


def _read_google(lines: list[str], at: int, docstring: Docstring) -> int | None:
    title, colon, inline = lines[at].strip().partition(":")
    if not colon or title.lower() not in _PARAMETERS | _RETURNS:
        return None
    end = _end_of_block(lines, at)
    if end == at + 1 and not inline:
        # The entries stand level with their title, as they do when it is the docstring's first line.
        while end < len(lines) and lines[end] and lines[end].partition(":")[0].lower() not in _RETURNS:
            end += 1
    if title.lower() in _RETURNS:
        docstring.returns = _joined([inline, *lines[at + 1 : end]])
        return end
    found = False
    for head, rest in [*_entries([inline]), *_entries(lines[at + 1 : end])]:
        entry = re.match(r"(?:[-*] )?`?(\*{0,2}\w+)`?\s*(?:\((.*?)\))?\s*(?::|--? )(.*)", head)
        if entry:
            found = True
            _note(docstring, entry[1], entry[2] or "", _joined([entry[3], rest]))
    return end if found else None


def _read_sphinx(lines: list[str], at: int, docstring: Docstring) -> int | None:
    field = re.match(r"\s*[:@](\w+)(?:\s+([^:]+))?:(.*)", lines[at])
    if not field:
        return None
    end = _end_of_block(lines, at)
    text = _joined([field[3], *lines[at + 1 : end]])
    kind, _, name = (field[2] or "").strip().rpartition(" ")
    if field[1] in _SPHINX_PARAMETERS:
        _note(docstring, name, kind, text)
    elif field[1] == "type":
        _note(docstring, name, text, "")
    elif field[1] in _RETURNS:
        docstring.returns = text
    elif field[1] != "rtype":
        return None
    return end


def _note(docstring: Docstring, name: str, kind: str, hint: str) -> None:
    name = name.strip().lstrip("\\*")
    if hint:
        docstring.hints[name] = hint
    if kind.strip():
        docstring.types[name] = re.sub(r",\s*(optional|default\b.*)$", "", kind.strip())


def _is_underlined(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and bool(lines[at]) and re.fullmatch(r"\s*-{3,}", lines[at + 1]) is not None


def _end_of_block(lines: list[str], at: int) -> int:
    """Where the lines that are indented under line `at` end."""
    indent = len(lines[at]) - len(lines[at].lstrip())
    end = at + 1
    for later in range(at + 1, len(lines)):
        if lines[later][: indent + 1].strip():
            break
        if lines[later]:
            end = later + 1
    return end


def _entries(lines: list[str]) -> list[tuple[str, str]]:
    """Each outermost line, with the text that is indented under it."""
    groups: list[list[str]] = []
    for line in textwrap.dedent("\n".join(lines)).splitlines():
        if line and (not groups or not line[0].isspace()):
            groups.append([line.strip()])
        elif groups:
            groups[-1].append(line)
    return [(head, _joined(rest)) for head, *rest in groups]


def _joined(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())
