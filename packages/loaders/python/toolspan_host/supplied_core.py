"""Offers the modules in supplied/core to a project that lacks them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_SUPPLIED = os.path.join(os.path.dirname(os.path.dirname(__file__)), "supplied")


class SuppliedCore:
    """The last import finder: it offers whatever part of `core` the project does not have."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "core":
            return PathFinder.find_spec(name, [_SUPPLIED])
        if name.rpartition(".")[0] == "core":
            return PathFinder.find_spec(name, [os.path.join(_SUPPLIED, "core")])
        return None
