"""Diffs and line endings, for tools that edit files."""

from __future__ import annotations

import difflib
import os
import re
from typing import Any

from .paths import get_display_path

MAX_DIFF_CHARS = 12_000


def build_unified_diff(
    before: str, after: str, path: str | os.PathLike[str], context_lines: int = 3
) -> dict[str, Any]:
    shown = get_display_path(path)
    name = shown.lstrip("/")
    lines = difflib.unified_diff(_lines(before), _lines(after), f"a/{name}", f"b/{name}", n=context_lines)
    whole = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    diff, was_cut = truncate_text(whole, MAX_DIFF_CHARS)
    return {"path": shown, "diff": diff, "diff_truncated": was_cut, "has_changes": before != after}


def truncate_text(value: str, limit: int = 4000) -> tuple[str, bool]:
    """The first `limit` characters, and whether there were more."""
    return value[:limit], len(value) > limit


def detect_line_ending(text: str) -> str:
    """The commonest line ending, and LF for a text that has none."""
    endings = re.findall(r"\r\n|\r|\n", text)
    return max(("\n", "\r\n", "\r"), key=endings.count)


def normalize_line_endings(text: str, newline: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", newline)


def _lines(text: str | None) -> list[str]:
    # `splitlines` would also break at form feeds and other characters that end no line of a file.
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")
