"""Finds a function under its decorators, also under those written without `functools.wraps`."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Collection
from types import CodeType
from typing import Any

# What a name stands for, then each thing that it wraps, down to the function that was written under it.
Layers = list[Callable[..., Any]]

_MAX_LAYERS = 16


def layers_of(value: Callable[..., Any], name: str, module: str) -> Layers | None:
    """`None` unless the value is a function of this module, or a decorator's wrapper around one."""
    try:
        layers = _way_down([value], lambda held: (held.__name__, held.__module__) == (name, module), set())
        inner = inspect.unwrap(value)
        if not layers and inspect.isfunction(inner) and inner.__module__ == module:
            return _way_down([value], lambda held: held is inner, set())  # A lambda, or a second name.
        # A library's object, such as a command of `click`, holds its function but is not called as that is.
        return layers if layers and (inspect.isfunction(inner) or not _is_installed(inner)) else None
    except Exception:  # A proxy object may raise anything when it is looked at.
        return None


def described_layer(layers: Layers) -> Callable[..., Any]:
    """The layer whose signature is the tool's. A bare wrapper that names parameters may supply others."""
    for layer in layers:
        is_bare = not hasattr(layer, "__wrapped__")
        if hasattr(layer, "__signature__") or (is_bare and _named_parameters(layer)):
            return layer
    return layers[-1]


def takes_names(layers: Layers, names: Collection[str]) -> bool:
    """False if a wrapper, such as `def wrapper(*args)`, takes its arguments only by position."""
    for layer in layers[:-1]:
        code = _code_of(layer)
        takes_any = not code or code.co_flags & inspect.CO_VARKEYWORDS
        if not takes_any and not set(names) <= set(_named_parameters(layer)):
            return False
        if layer is described_layer(layers):
            break
    return not hasattr(layers[0], "dispatch")  # As `functools.singledispatch` makes.


def _way_down(layers: Layers, is_wanted: Callable[[Any], bool], seen: set[int]) -> Layers | None:
    layer: Any = layers[-1]
    if id(layer) in seen or len(layers) > _MAX_LAYERS:
        return None
    seen.add(id(layer))
    if hasattr(layer, "__wrapped__"):
        return _way_down([*layers, layer.__wrapped__], is_wanted, seen)
    if inspect.isfunction(layer) and is_wanted(layer):
        return layers
    held = list(getattr(layer, "__dict__", {}).values())
    for cell in getattr(layer, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # The cell is empty.
            held.append(cell.cell_contents)
    ways = (_way_down([*layers, each], is_wanted, seen) for each in held if _may_wrap(each))
    return next(filter(None, ways), None)


def _may_wrap(value: object) -> bool:
    return callable(value) and not isinstance(value, type)


def _code_of(layer: object) -> CodeType | None:
    return getattr(layer if inspect.isfunction(layer) else type(layer).__call__, "__code__", None)


def _named_parameters(layer: object) -> tuple[str, ...]:
    code = _code_of(layer)
    first = 0 if inspect.isfunction(layer) else 1  # An object's `self`.
    return code.co_varnames[first : code.co_argcount + code.co_kwonlyargcount] if code else ()


def _is_installed(value: object) -> bool:
    return "-packages" in (getattr(inspect.getmodule(type(value)), "__file__", None) or "")
