"""Paths in the project, as a model tends to write them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

_NOT_SEARCHED = {".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__"}


def get_repo_root() -> Path:
    """The working folder."""
    return Path.cwd().resolve()


def get_data_dir() -> Path:
    """A folder for what tools keep between runs. It exists when this returns."""
    folder = _state_folder() / "tool-data"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def get_display_path(path: str | os.PathLike[str]) -> str:
    """A POSIX path, relative when it is inside the working folder."""
    root = get_repo_root()
    whole = (root / path).resolve()
    return (whole.relative_to(root) if whole.is_relative_to(root) else whole).as_posix()


def resolve_repo_path(raw: str | os.PathLike[str], *, must_exist: bool = True, kind: str = "file") -> Path:
    """Finds the path that `raw` means. A path that must exist may be a near match, if only one fits."""
    root = get_repo_root()
    exact = (root / os.path.expanduser(raw)).resolve()
    if not must_exist or _is_kind(exact, kind):
        return exact
    what = kind if kind in ("file", "directory") else "file or directory"
    if exact.exists():
        raise FileNotFoundError(f'"{raw}" is not a {what}.')
    matches = _near_matches(root, exact, kind) if exact.is_relative_to(root) else []
    if len(matches) == 1:
        return matches[0].resolve()
    if not matches:
        raise FileNotFoundError(f'There is no {what} "{raw}" in {root}.')
    names = ", ".join(get_display_path(match) for match in matches[:10])
    raise FileNotFoundError(f'"{raw}" could mean any of {len(matches)} paths: {names}. Give the whole path.')


def _near_matches(root: Path, exact: Path, kind: str) -> list[Path]:
    """Paths that differ in case or a leading dot. Failing that, for a bare name, that name in any folder."""
    wanted = [part.casefold() for part in exact.relative_to(root).parts]
    paths = [root]
    for part in wanted:
        entries = (entry for folder in paths if folder.is_dir() for entry in folder.iterdir())
        paths = [entry for entry in entries if _is_near(entry.name, part)]
    matches = [path for path in paths if _is_kind(path, kind)]
    if not matches and len(wanted) == 1:
        matches = [path for path in _named(root, wanted[0]) if _is_kind(path, kind)]
    return sorted(matches)


def _named(root: Path, wanted: str) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in _NOT_SEARCHED]
        yield from (Path(folder, name) for name in folders + files if _is_near(name, wanted))


def _is_near(name: str, wanted: str) -> bool:
    return name.casefold() in (wanted, f".{wanted}")


def _is_kind(path: Path, kind: str) -> bool:
    return path.is_file() if kind == "file" else path.is_dir() if kind == "directory" else path.exists()


def _state_folder() -> Path:
    if os.environ.get("TOOLSPAN_HOME"):
        return Path(os.environ["TOOLSPAN_HOME"])
    usual = {
        "win32": os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local",
        "darwin": Path.home() / "Library" / "Application Support",
    }
    elsewhere = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(usual.get(sys.platform, elsewhere), "toolspan")
