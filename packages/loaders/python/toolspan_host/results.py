"""Turns what a tool returns into JSON data. It refuses a value rather than change it silently."""

from __future__ import annotations

import binascii
import contextlib
import enum
import math
import os
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

from .failures import Refusal

# JSON readers hold numbers as doubles, which are exact up to here.
MAX_SAFE_INTEGER = 2**53 - 1
MAX_DEPTH = 200

_WRITTEN_AS_TEXT = {
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "uuid": ("UUID",),
    "ipaddress": ("IPv4Address", "IPv6Address", "IPv4Network", "IPv6Network"),
    "collections": ("UserString",),
}


class _Unfit(Exception):
    def __init__(self, what: str) -> None:
        self.what = what
        self.path: list[object] = []


def to_json(value: object, name: str = "result") -> Any:
    try:
        return _convert(value, 0)
    except _Unfit as unfit:
        path = "".join(f"[{step!r}]" for step in unfit.path[::-1][:8])
        raise Refusal(f"The {name}{path} is {unfit.what}.") from None


def is_loaded_instance(value: object, module: str, *names: str) -> bool:
    """`isinstance` without the import: no value has a type whose module was never loaded."""
    loaded = sys.modules.get(module)
    return isinstance(value, tuple(getattr(loaded, name) for name in names if hasattr(loaded, name)))


def _convert(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind is str or kind is bool or value is None:
        return value
    if kind is int:
        return value if abs(value) <= MAX_SAFE_INTEGER else _digits(value)
    if kind is float:
        if not math.isfinite(value):
            word = "NaN" if math.isnan(value) else str(value)
            raise _Unfit(f"{word}, which JSON cannot carry. Return None or a string in its place")
        return value
    if depth > MAX_DEPTH:
        raise _Unfit(f"nested more than {MAX_DEPTH} levels deep, or contains itself")
    if kind is not list and kind is not dict:
        return _convert(_simplify(value), depth + 1)

    step: object = None
    try:
        if kind is list:
            items = []
            for step, item in enumerate(value):  # noqa: B007 (the handler reads it)
                items.append(_convert(item, depth + 1))
            return items
        entries = {}
        for step, item in value.items():
            key = step if type(step) is str else _key(step)
            if key in entries:
                raise _Unfit(f'one of two keys that JSON would both write as "{key}"')
            entries[key] = _convert(item, depth + 1)
        return entries
    except _Unfit as unfit:
        unfit.path.append(step)
        raise


def _digits(number: int) -> str:
    try:
        return str(number)
    except ValueError:
        raise _Unfit("an integer with too many digits to write") from None


def _key(key: object) -> str:
    simple = _convert(key, 0)
    if isinstance(simple, (list, dict)):
        raise _Unfit(f"under a {type(key).__name__} as key, and JSON keys are strings")
    return "null" if simple is None else str(simple).lower() if isinstance(simple, bool) else str(simple)


def _simplify(value: Any) -> object:
    """One step towards plain data."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"base64": binascii.b2a_base64(bytes(value), newline=False).decode()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_loaded_instance(value, "datetime", "date", "time"):
        return value.isoformat()
    if is_loaded_instance(value, "datetime", "timedelta"):
        seconds = f"{abs(value).days * 86400 + abs(value).seconds}.{abs(value).microseconds:06}"
        return f"{'-' if value.days < 0 else ''}PT{seconds.rstrip('0').rstrip('.')}S"
    if any(is_loaded_instance(value, module, *names) for module, names in _WRITTEN_AS_TEXT.items()):
        return str(value)
    return _simplify_container(value)


def _simplify_container(value: Any) -> object:
    kind = type(value)
    if hasattr(kind, "model_dump"):
        # Pydantic would write some NaNs as null. Left as Python data, they are refused like any other.
        plain = value.model_dump(by_alias=True)
        return plain if _holds_non_finite(plain) else value.model_dump(mode="json", by_alias=True)
    if hasattr(kind, "__fields__") and hasattr(kind, "dict"):
        return value.dict(by_alias=True)
    if hasattr(kind, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if hasattr(kind, "_asdict"):
        return value._asdict()
    if isinstance(value, Mapping) or is_loaded_instance(value, "sqlite3", "Row"):
        return dict(value)
    if isinstance(value, Set) and not isinstance(value, MappingView):
        with contextlib.suppress(TypeError):
            return sorted(value)
        return list(value)
    if isinstance(value, (Sequence, Iterator, MappingView)):
        return list(value)  # type: ignore[arg-type]
    if hasattr(kind, "__get_pydantic_core_schema__") and "pydantic" in sys.modules:
        return sys.modules["pydantic"].TypeAdapter(kind).dump_python(value, mode="json")
    if hasattr(kind, "tolist"):
        return value.tolist()
    raise _Unfit(
        f"of type {kind.__name__}, which JSON cannot carry. Return a dict, a list, a string or a number"
    )


def _holds_non_finite(value: object) -> bool:
    if isinstance(value, (dict, list, tuple, set, frozenset)):
        return any(map(_holds_non_finite, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and not math.isfinite(value)
