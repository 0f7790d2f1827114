"""A tool in the `get_*_tool` form, with helpers from `core`."""

from typing import Any

from core.diffs import build_unified_diff
from core.paths import resolve_repo_path


def get_preview_replace_tool() -> dict[str, Any]:
    return {
        "name": "preview_replace",
        "description": "Show the diff that replacing some text in a file would make. It changes nothing.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "path": {"type": "string", "description": "The file. Its bare name will do if it is unique."},
                "old": {"type": "string", "minLength": 1, "description": "The text to find."},
                "new": {"type": "string", "description": "What to put in its place."},
            },
            "required": ["path", "old", "new"],
        },
        "readonly": True,
        "execute": _preview,
    }


def _preview(inputs: dict[str, Any]) -> dict[str, Any]:
    path = resolve_repo_path(inputs["path"])
    before = path.read_text(encoding="utf-8")
    return build_unified_diff(before, before.replace(inputs["old"], inputs["new"]), path)
