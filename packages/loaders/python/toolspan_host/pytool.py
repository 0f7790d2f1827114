"""Loads a pytool: each public function that the file defines is a tool."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from .agent import Agent
from .loaded import MARKS, Loaded, annotations_of
from .own_files import OwnFiles
from .schema.docstring import parse_docstring
from .schema.signature import Signature


def load_pytool(loaded: Loaded, own_files: OwnFiles, settle: Callable[[Any], Any]) -> None:
    module = _import(loaded.file, own_files)
    if hasattr(module, "_load_pytool"):
        settle(module._load_pytool(Agent()))
    loaded.note_state_of(module)
    for name, function in _public_functions(module):
        try:
            _add_tool(loaded, name, function)
        except Exception as error:
            loaded.fail(error, name, function)


def _import(file: str, own_files: OwnFiles) -> ModuleType:
    folder, base = os.path.split(file)
    name = os.path.splitext(base)[0].replace(".", "_")
    library = PathFinder.find_spec(name, [entry for entry in sys.path if entry != folder])
    if library:
        own_files.hidden[name] = library
    if library or name in sys.modules or name in sys.builtin_module_names:
        name = f"pytool_{name}"
    own_files.folders.append(folder)
    sys.path.insert(0, folder)
    sys.argv = [file]
    return own_files.import_file(name, file)


def _public_functions(module: ModuleType) -> Iterator[tuple[str, Callable[..., Any]]]:
    exported = getattr(module, "__all__", None)
    for name, value in list(vars(module).items()):
        is_public = not name.startswith("_") and (exported is None or name in exported)
        if is_public and callable(value) and not isinstance(value, type):
            function = _defined_in(module, name, value)
            if function:
                yield name, function


def _defined_in(module: ModuleType, name: str, value: Callable[..., Any]) -> Callable[..., Any] | None:
    """The function, if the module defines it, whatever decorators stand on it."""
    try:
        inner = inspect.unwrap(value)
    except Exception:  # A proxy object may raise anything when it is looked at.
        return None
    if not inspect.isfunction(inner):
        return None
    # A decorator without `functools.wraps` leaves the real function only in its closure.
    for cell in inner.__closure__ or () if inner.__name__ != name else ():
        try:
            held = cell.cell_contents
        except ValueError:
            continue
        if inspect.isfunction(held) and held.__name__ == name and held.__module__ == module.__name__:
            if inner.__code__.co_flags & inspect.CO_VARKEYWORDS:
                vars(inner)["__wrapped__"] = held
                value.__doc__ = held.__doc__
            return value
    return value if inner.__module__ == module.__name__ else None


def _add_tool(loaded: Loaded, name: str, function: Callable[..., Any]) -> None:
    docstring = parse_docstring(inspect.getdoc(function) or "", MARKS)
    signature = Signature(function, docstring)
    for stray in signature.strays:
        known = ", ".join(signature.input_schema["properties"])
        advice = f"Its parameters are: {known}." if known else "It has none."
        loaded.warn(f'the docstring of {name} names "{stray}", which is not a parameter. {advice}', function)
    marks = {**dict.fromkeys(docstring.tags, True), **getattr(function, "__dict__", {})}
    definition = {
        "name": name,
        "purpose": docstring.text,
        "output": docstring.returns,
        "inputSchema": signature.input_schema,
        "outputSchema": signature.output_schema,
        "annotations": annotations_of(marks),
    }
    loaded.add(definition, signature.call, function)
