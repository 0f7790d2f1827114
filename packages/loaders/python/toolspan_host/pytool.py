"""Loads a pytool: each public function that the file defines is a tool."""

from __future__ import annotations

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from .agent import Agent
from .decorators import Layers, described_layer, layers_of, takes_names
from .loaded import MARKS, Loaded, annotations_of
from .own_files import OwnFiles
from .schema.docstring import parse_docstring
from .schema.signature import Signature


def load_pytool(loaded: Loaded, own_files: OwnFiles, settle: Callable[[Any], Any]) -> None:
    module = _import(loaded.file, own_files)
    if hasattr(module, "_load_pytool"):
        settle(module._load_pytool(Agent()))
    for name, layers in _public_functions(module):
        try:
            _add_tool(loaded, name, layers)
        except Exception as error:
            loaded.fail(error, name, layers[-1])


def _import(file: str, own_files: OwnFiles) -> ModuleType:
    folder, base = os.path.split(file)
    name = os.path.splitext(base)[0].replace(".", "_")
    library = PathFinder.find_spec(name, [entry for entry in sys.path if entry != folder])
    if library:
        own_files.hidden[name] = library
    if library or name in sys.modules or name in sys.builtin_module_names:
        name = f"pytool_{name}"
    if re.search(r"^[ \t]*from +\.", own_files.text_of(file), re.MULTILINE):
        # A relative import of the files beside it needs a package around it.
        package = own_files.hidden["pytool_folder"] = ModuleSpec("pytool_folder", None, is_package=True)
        package.submodule_search_locations = [folder]
        name = f"{importlib.import_module(package.name).__name__}.{name}"
    own_files.folders.append(folder)
    sys.path.insert(0, folder)
    sys.argv = [file]
    return own_files.import_file(name, file)


def _public_functions(module: ModuleType) -> Iterator[tuple[str, Layers]]:
    exported = getattr(module, "__all__", None)
    for name, value in list(vars(module).items()):
        is_public = not name.startswith("_") and (exported is None or name in exported)
        if is_public and callable(value) and not isinstance(value, type):
            layers = layers_of(value, name, module.__name__)
            if layers:
                yield name, layers


def _add_tool(loaded: Loaded, name: str, layers: Layers) -> None:
    function, described = layers[-1], described_layer(layers)
    docstring = parse_docstring(inspect.getdoc(described) or inspect.getdoc(function) or "", MARKS)
    signature = Signature(described, docstring)
    by_name = takes_names(layers, signature.input_schema["properties"])
    for stray in signature.strays:
        known = ", ".join(signature.input_schema["properties"])
        advice = f"Its parameters are: {known}." if known else "It has none."
        loaded.warn(f'the docstring of {name} names "{stray}", which is not a parameter. {advice}', function)
    marks = {**dict.fromkeys(docstring.tags, True), **vars(function), **getattr(layers[0], "__dict__", {})}
    definition = {
        "name": name,
        "purpose": docstring.text,
        "output": docstring.returns,
        "inputSchema": signature.input_schema,
        "outputSchema": signature.output_schema,
        "annotations": annotations_of(marks),
    }
    loaded.add(definition, lambda given: signature.call(given, layers[0], by_name), function)
