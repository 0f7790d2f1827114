"""Reads docstrings in the Google, NumPy and Sphinx styles."""

from __future__ import annotations

import re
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
_OTHER_SECTIONS = {"example", "examples", "note", "notes", "raises", "see also", "todo", "usage", "warning"}
_SECTIONS = _PARAMETERS | _RETURNS | _OTHER_SECTIONS
_SPHINX_PARAMETERS = {"param", "parameter", "arg", "argument", "key", "keyword", "ivar", "var"}

# One or more names, with the stars of `*args`, or in the marks of Markdown.
_NAMES = r"(?:[-*] )?([\\*`]*[^\W\d]\w*[*`]*(?:, ?[\\*`]*[^\W\d]\w*[*`]*)*)"
_GOOGLE_ENTRY = _NAMES + r"(?: ?\((.*?)\))?(?: ?:| --?(?= )| [–—])(.*)"
_NUMPY_ENTRY = _NAMES + r"(?: ?:(.*))?"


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
    title = lines[at].strip().rstrip(":").lower()
    if title not in _PARAMETERS | _RETURNS or not _is_underlined(lines, at):
        return None
    end = at + 2
    while end < len(lines) and not _starts_section(lines, end, _indent(lines[at])):
        end += 1
    entries = _entries(lines, at + 2, end)
    if title in _RETURNS:
        _note_returns(docstring, " ".join(_numpy_result(head, rest) for _, head, rest in entries))
        return end
    for index, (start, head, rest) in enumerate(entries):
        entry = re.fullmatch(_NUMPY_ENTRY, head)
        if not entry:
            return start if index else None  # Prose follows the entries.
        kind = entry[2] or ""
        # Some write a description in place of the type, which has a space before its colon and text below.
        is_prose = len(kind.removesuffix(", optional").split()) > 1 and not (
            rest and head[len(entry[1])] == " "
        )
        _note(docstring, entry[1], *(("", _joined([kind, rest])) if is_prose else (kind, rest)))
    return end


def _numpy_result(head: str, rest: str) -> str:
    """The head is a name or a type, unless it reads as a sentence."""
    return rest if rest and re.fullmatch(r"\S+(?: ?: ?\S*)?", head) else _joined([head, rest])


def _read_google(lines: list[str], at: int, docstring: Docstring) -> int | None:
    title, inline = _title_of(lines[at])
    if title.lower() not in _PARAMETERS | _RETURNS:
        return None
    end = _end_of_block(lines, at)
    if end == at + 1 < len(lines) and not inline:
        if title.lower() in _PARAMETERS and not re.match(_GOOGLE_ENTRY, _joined([lines[end]])):
            return None
        # The entries stand level with their title, as they do when it is the docstring's first line.
        while end < len(lines) and lines[end] and not _starts_section(lines, end, _indent(lines[at])):
            end += 1
    if title.lower() in _RETURNS:
        _note_returns(docstring, _joined([inline, *lines[at + 1 : end]]))
        return end

    found: list[tuple[str, str, list[str]]] = []
    for start, head, rest in [*_entries([inline], 0, 1), *_entries(lines, at + 1, end)]:
        entry = re.match(_GOOGLE_ENTRY, head)
        if found and _is_title(head):
            end = start
            break
        if entry:
            found.append((entry[1], entry[2] or "", [entry[3], rest]))
        elif found:
            found[-1][2].extend((head, rest))  # A line that its author did not indent.
        else:
            return None
    for names, kind, text in found:
        _note(docstring, names, kind, _joined(text))
    return end if found else None


def _read_sphinx(lines: list[str], at: int, docstring: Docstring) -> int | None:
    line = _joined([lines[at]])
    field = re.match(r"[:@](\w+)(?: ((?:[^:(]|\([^()]*\))+))?:(?!`)(.*)", line)
    # Javadoc's form has no colon.
    field = re.match(r"@(param) (\w+) (?![^:]{0,30}:)(.*)", line) or field
    if not field or field[1] not in (*_SPHINX_PARAMETERS, *_RETURNS, "type", "rtype"):
        return None
    end = _end_of_block(lines, at)
    text = _joined([field[3], *lines[at + 1 : end]])
    # The type stands before the name, or after it in brackets.
    subject = (field[2] or "").strip()
    bracketed = re.fullmatch(r"(\w+) ?\((.*)\)", subject)
    kind, name = (bracketed[2], bracketed[1]) if bracketed else subject.rpartition(" ")[::2]
    if field[1] in _RETURNS:
        _note_returns(docstring, _joined([subject, text]))
    elif field[1] != "rtype":
        if not re.fullmatch(_NAMES, name):
            return None
        _note(docstring, name, *((text, "") if field[1] == "type" else (kind, text)))
    return end


def _note(docstring: Docstring, names: str, kind: str, hint: str) -> None:
    for name in re.findall(r"\w+", names):
        if hint:
            docstring.hints[name] = f"{docstring.hints.get(name, '')} {hint}".lstrip()
        if kind.strip():
            docstring.types[name] = re.sub(r", ?(optional|default\b.*)$", "", kind.strip())


def _note_returns(docstring: Docstring, text: str) -> None:
    docstring.returns = f"{docstring.returns} {text}".strip()


def _title_of(line: str) -> tuple[str, str]:
    """What stands before a line's colon, in bold or not, and what follows it."""
    title, colon, inline = line.strip().partition(":")
    if title.startswith("**") and inline.startswith("**") != title.endswith("**"):
        title, inline = title.strip("*"), inline.removeprefix("**")
    return (title, inline) if colon else ("", "")


def _is_title(line: str) -> bool:
    """In lower case, `note: text` and `returns: text` describe parameters."""
    title, inline = _title_of(line)
    return title.lower() in _SECTIONS and (title[0].isupper() or not inline)


def _starts_section(lines: list[str], at: int, indent: int) -> bool:
    line = lines[at]
    is_field = re.match(r" *[:@]\w+[ :]", line) is not None
    return _is_underlined(lines, at) or (_indent(line) <= indent and (is_field or _is_title(line)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_underlined(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and bool(lines[at]) and re.fullmatch(r"\s*-{3,}", lines[at + 1]) is not None


def _end_of_block(lines: list[str], at: int) -> int:
    """Where the lines that are indented under line `at` end."""
    indent = _indent(lines[at])
    end = at + 1
    for later in range(at + 1, len(lines)):
        if lines[later][: indent + 1].strip():
            break
        if lines[later]:
            end = later + 1
    return end


def _entries(lines: list[str], start: int, end: int) -> list[tuple[int, str, str]]:
    """Each outermost line: its place, its words, and the text that is indented under it."""
    heads: list[int] = []
    for at in range(start, end):
        if lines[at].strip() and (not heads or _indent(lines[at]) <= _indent(lines[heads[-1]])):
            heads.append(at)
    ends = [*heads[1:], end]
    return [(at, _joined([lines[at]]), _joined(lines[at + 1 : stop])) for at, stop in zip(heads, ends)]


def _joined(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())
