"""Imports the user's own files: in any encoding that an editor saves, and never from stale bytecode."""

from __future__ import annotations

import binascii
import importlib.util
import linecache
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from .failures import Refusal

_HOST_FOLDER = os.path.dirname(os.path.dirname(__file__))


class OwnFiles:
    """An import finder. It tells the parent of each file that it reads, which is how saves are noticed."""

    def __init__(self, on_read: Callable[[str, str], None]) -> None:
        self.folders: list[str] = []
        # The last good bytes of files, in base64. A restarted host reads these, whatever is on disk now.
        self.pinned: dict[str, str] = {}
        self.read: set[str] = set()
        # Files that ran out of time in an earlier process. Each file that imports one would wait as long.
        self.hung: list[str] = []
        # A pytool named like a library must not hide that library.
        self.hidden: dict[str, ModuleSpec] = {}
        self._on_read = on_read
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = self.hidden.get(name) or PathFinder.find_spec(name, path, target)
        if spec and type(spec.loader) is SourceFileLoader and self._owns(spec.loader.path):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec

    def spec_of(self, name: str, file: str, package: list[str] | None = None) -> ModuleSpec:
        loader = _Loader(name, file, self)
        spec = importlib.util.spec_from_file_location(
            name, file, loader=loader, submodule_search_locations=package
        )
        assert spec
        return spec

    def import_file(self, name: str, file: str) -> ModuleType:
        spec = self.spec_of(name, file)
        assert spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def text_of(self, file: str) -> str:
        if file in self.hung:
            raise Refusal(
                f"{os.path.basename(file)} did not load in time, and is not tried again until it changes."
            )
        if file in self.pinned:
            data = binascii.a2b_base64(self.pinned[file])
        else:
            with open(file, "rb") as stream:
                data = stream.read()
        self.read.add(file)
        self._on_read(file, binascii.b2a_base64(data, newline=False).decode())
        text = decode_source(data)
        # Tracebacks then quote the code that runs, even after a save.
        linecache.cache[file] = (len(data), None, [f"{line}\n" for line in text.split("\n")], file)
        return text

    def _owns(self, file: str) -> bool:
        for folder in self.folders:
            if file.startswith(os.path.join(folder, "")):
                installed = "-packages" + os.sep in file[len(folder) :]
                return not installed and not file.startswith((_HOST_FOLDER, os.path.dirname(os.__file__)))
        return False


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, own_files: OwnFiles) -> None:
        super().__init__(name, file)
        self._own_files = own_files

    def get_source(self, fullname: str) -> str:
        return self._own_files.text_of(self.path)

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_source(fullname), self.path, "exec", dont_inherit=True)


def decode_source(data: bytes) -> str:
    """Reads source as Python does, and also as Windows editors save it: UTF-16, or Windows-1252 unmarked."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = data.decode("utf-16")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    else:
        try:
            text = importlib.util.decode_source(data)
        except (SyntaxError, UnicodeDecodeError):
            text = data.decode("cp1252", errors="replace")
    # DOS editors end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
