"""Writes what a tool returns as JSON. It refuses a value rather than change it silently."""

from __future__ import annotations

import binascii
import contextlib
import enum
import json
import math
import os
import sys
import types
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from json.encoder import encode_basestring
from typing import Any

from .failures import Refusal

# JSON readers hold numbers as doubles, which are exact up to here.
MAX_SAFE_INTEGER = 2**53 - 1
MAX_DEPTH = 200
# Well under the longest string that the parent can hold.
MAX_BYTES = 256 << 20
# Escapes can make a text six times as long, so a long one is written piece by piece.
_PIECE = 1 << 20
_SEQUENCES = (Sequence, Iterator, MappingView, Set)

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


class _TooLarge(Exception):
    pass


def to_json(value: object, name: str = "result", limit: int = MAX_BYTES) -> Any:
    """The value as plain data."""
    return json.loads(write_json(bytearray(), value, name, limit))


def write_json(out: bytearray, value: object, name: str, limit: int = MAX_BYTES) -> bytearray:
    """Adds the value to `out` in UTF-8.

    The `json` module would hold a whole copy before anything could measure it. This stops at the limit,
    also in an endless generator.
    """
    try:
        _write(out, value, 0, limit)
    except _TooLarge:
        size = f"{limit} bytes" if limit % (1 << 20) else f"{limit >> 20} MiB"
        raise Refusal(f"The {name} is larger than the limit of {size}. Pass less data at a time.") from None
    except _Unfit as unfit:
        path = "".join(f"[{step!r:.80}]" for step in unfit.path[::-1][:8])
        raise Refusal(f"The {name}{path} is {unfit.what}.") from None
    return out


def is_loaded_instance(value: object, module: str, *names: str) -> bool:
    """`isinstance` without the import: no value has a type whose module was never loaded."""
    loaded = sys.modules.get(module)
    return isinstance(value, tuple(getattr(loaded, name) for name in names if hasattr(loaded, name)))


def _write(out: bytearray, value: Any, depth: int, limit: int) -> None:
    kind = type(value)
    if kind is str:
        _write_text(out, value, limit)
    elif kind is int:
        out += b"%d" % value if abs(value) <= MAX_SAFE_INTEGER else b'"%b"' % _digits(value).encode()
    elif kind is float:
        if not math.isfinite(value):
            word = "NaN" if math.isnan(value) else str(value)
            raise _Unfit(f"{word}, which JSON cannot carry. Return None or a string in its place")
        out += b"%r" % value
    elif kind is bool or value is None:
        out += b"null" if value is None else b"true" if value else b"false"
    elif depth > MAX_DEPTH:
        raise _Unfit(f"nested more than {MAX_DEPTH} levels deep, or contains itself")
    elif kind is dict:
        _write_entries(out, value, depth + 1, limit)
    elif kind is list or kind is tuple:
        _write_items(out, value, depth + 1, limit)
    else:
        simple = _simplify(value, limit)
        if simple is value:
            _write_items(out, value, depth + 1, limit)
        else:
            _write(out, simple, depth + 1, limit)
    if len(out) > limit:
        raise _TooLarge


def _write_text(out: bytearray, text: str, limit: int) -> None:
    # UTF-8 has no bytes for half a surrogate pair, and Python's escape for one is JSON's too.
    if len(text) <= _PIECE:
        out += encode_basestring(text).encode("utf-8", "backslashreplace")
        return
    out += b'"'
    for at in range(0, len(text), _PIECE):
        if len(out) + len(text) - at > limit:
            raise _TooLarge
        out += encode_basestring(text[at : at + _PIECE])[1:-1].encode("utf-8", "backslashreplace")
    out += b'"'


def _write_items(out: bytearray, items: Any, depth: int, limit: int) -> None:
    out += b"["
    for at, item in enumerate(items):
        if at:
            out += b","
        try:
            _write(out, item, depth, limit)
        except _Unfit as unfit:
            unfit.path.append(at)
            raise
    out += b"]"


def _write_entries(out: bytearray, entries: dict[Any, Any], depth: int, limit: int) -> None:
    out += b"{"
    written: set[str] = set()
    for given, item in entries.items():
        try:
            key = given if type(given) is str else _key(given, limit)
            if key in written:
                raise _Unfit(f'one of two keys that JSON would both write as "{key:.80}"')
            if written:
                out += b","
            written.add(key)
            _write_text(out, key, limit)
            out += b":"
            _write(out, item, depth, limit)
        except _Unfit as unfit:
            unfit.path.append(given)
            raise
    out += b"}"


def _digits(number: int) -> str:
    try:
        return str(number)
    except ValueError:
        raise _Unfit("an integer with too many digits to write") from None


def _key(key: object, limit: int) -> str:
    text = bytearray()
    _write(text, key, 0, limit)
    if text[0] in b"[{":
        raise _Unfit(f"under a {type(key).__name__} as key, and JSON keys are strings")
    return str(json.loads(text)) if text[0] in b'"' else text.decode()


def _simplify(value: Any, limit: int) -> object:
    """One step towards plain data. What can be read item by item comes back as it is."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        if len(value) > limit:
            raise _TooLarge
        return {"base64": binascii.b2a_base64(bytes(value), newline=False).decode()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_loaded_instance(value, "pandas", "DataFrame", "Series"):
        return _simplify_pandas(value, limit)
    if any(value is getattr(sys.modules.get("pandas"), name, None) for name in ("NA", "NaT")):
        return None
    if is_loaded_instance(value, "datetime", "date", "time"):
        return value.isoformat()
    if is_loaded_instance(value, "datetime", "timedelta"):
        seconds = f"{abs(value).days * 86400 + abs(value).seconds}.{abs(value).microseconds:06}"
        return f"{'-' if value.days < 0 else ''}PT{seconds.rstrip('0').rstrip('.')}S"
    if any(is_loaded_instance(value, module, *names) for module, names in _WRITTEN_AS_TEXT.items()):
        return str(value)
    return _simplify_container(value, limit)


def _simplify_container(value: Any, limit: int) -> object:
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
    if isinstance(value, _SEQUENCES):
        return value
    if isinstance(value, types.SimpleNamespace):
        return vars(value)
    if hasattr(kind, "__get_pydantic_core_schema__") and "pydantic" in sys.modules:
        return sys.modules["pydantic"].TypeAdapter(kind).dump_python(value, mode="json")
    if hasattr(kind, "tolist"):
        size = getattr(value, "size", 0)
        if isinstance(size, int) and size * len("0,") > limit:
            raise _TooLarge
        return value.tolist()
    raise _Unfit(
        f"of type {kind.__name__}, which JSON cannot carry. Return a dict, a list, a string or a number"
    )


def _simplify_pandas(table: Any, limit: int) -> object:
    """Labels are kept, and row numbers are not. In pandas, NaN stands for a missing value."""
    if table.size * len("0,") > limit:
        raise _TooLarge
    is_labelled = any(name is not None for name in table.index.names) or table.index.dtype.kind not in "iu"
    if table.ndim == 1 and table.index.nlevels == 1:
        return _by_label(table.index, _cells(table)) if is_labelled else _cells(table)
    if is_labelled:
        table = table.reset_index(allow_duplicates=True)
    columns = [_cells(column) for _, column in table.items()]
    labels = table.columns.tolist()
    return (_by_label(labels, row) for row in zip(*columns))


def _cells(column: Any) -> list[object]:
    return [None if is_missing else cell for cell, is_missing in zip(column.tolist(), column.isna())]


def _by_label(labels: Any, cells: Sequence[object]) -> dict[object, object]:
    entries = dict(zip(labels, cells))
    if len(entries) < len(cells):
        raise _Unfit("labelled twice with one name, and JSON keys are unique. Rename one, or reset the index")
    return entries


def _holds_non_finite(value: object) -> bool:
    if isinstance(value, (dict, list, tuple, set, frozenset)):
        return any(map(_holds_non_finite, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and not math.isfinite(value)
