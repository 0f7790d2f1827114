"""Reads a schema that someone typed, and that nothing ever checked, as the JSON Schema that they meant."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_SPELLINGS = {
    "string": ("str", "text"),
    "integer": ("int",),
    "number": ("float", "double"),
    "boolean": ("bool",),
    "array": ("list", "tuple", "set"),
    "object": ("dict", "map"),
    "null": ("none", "nonetype"),
}
_TYPES = {word: name for name, words in _SPELLINGS.items() for word in (name, *words)}
_HOLDING_ONE = ("items", "additionalProperties")
_HOLDING_A_LIST = ("items", "prefixItems", "anyOf", "oneOf", "allOf")
_HOLDING_A_MAP = ("properties", "patternProperties", "$defs", "definitions")
_ROOT_KEYWORDS = {*_HOLDING_A_LIST, *_HOLDING_A_MAP, "additionalProperties", "$ref", "not", "if"}


def read_input_schema(written: Mapping[str, Any]) -> Any:
    """As `read_schema`, but the parameters may also stand at the top, with no `properties` around them."""
    is_bare = not _ROOT_KEYWORDS.intersection(written) and not isinstance(written.get("type"), (str, list))
    if is_bare and all(isinstance(value, Mapping) or _type_of(value) for value in written.values()):
        written = {"properties": written} if written else {}
    return {"type": "object", **read_schema(written)}


def read_schema(written: Any) -> Any:
    """A schema that is valid already comes back equal."""
    if isinstance(written, (str, type)):
        name = _type_of(written)
        return {"type": name} if name else {"description": written} if isinstance(written, str) else {}
    if not isinstance(written, Mapping):
        return {} if written is None else written
    schema = {
        key: value for key, value in written.items() if value is not None or key in ("default", "const")
    }
    _mend_type(schema)
    _mend_required(schema)
    for key, value in list(schema.items()):
        if key in _HOLDING_A_MAP and isinstance(value, Mapping):
            schema[key] = {name: read_schema(member) for name, member in value.items()}
        elif key in _HOLDING_A_LIST and isinstance(value, (list, tuple)):
            schema[key] = [read_schema(member) for member in value]
        elif key in _HOLDING_ONE:
            schema[key] = read_schema(value)
    return schema


def _type_of(written: object) -> str | None:
    word = written.__name__ if isinstance(written, type) else str(written)
    return _TYPES.get(word.strip().lower())


def _mend_type(schema: dict[str, Any]) -> None:
    if "type" not in schema:
        return
    written = schema["type"]
    is_list = isinstance(written, (list, tuple))
    names = [_type_of(each) for each in (written if is_list else [written])]
    if names and all(names):
        schema["type"] = list(dict.fromkeys(names)) if is_list else names[0]
    else:
        # No value has a type such as "any" or "path", so the tool could never be called.
        del schema["type"]


def _mend_required(schema: dict[str, Any]) -> None:
    """`"required": True` on a property is the object's to say."""
    written, properties = schema.pop("required", None), schema.get("properties")
    is_listed = isinstance(written, (list, tuple, set))
    names = [written] if isinstance(written, str) else list(written) if is_listed else []
    for name, member in properties.items() if isinstance(properties, Mapping) else ():
        if isinstance(member, Mapping) and member.get("required") is True:
            names.append(name)
    if names or is_listed:
        schema["required"] = list(dict.fromkeys(names))
