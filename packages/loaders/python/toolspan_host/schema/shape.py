"""What the host knows of one type: its schema, and how to make a value of it from JSON."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..failures import Refusal, clipped
from ..results import MAX_SAFE_INTEGER, to_json

Schema = dict[str, Any]
Convert = Callable[[Any], Any]

MAX_DEFAULT_BYTES = 2000


class Shape:
    def __init__(self, schema: Schema, convert: Convert) -> None:
        self.schema = schema
        self.convert = convert

    def with_keywords(self, **keywords: Any) -> Shape:
        return Shape({**self.schema, **keywords}, self.convert)

    def with_hint(self, hint: str | None) -> Shape:
        return self.with_keywords(description=hint) if hint else self

    def with_default(self, default: object) -> Shape:
        """Shows the default, if it is short and the model could send it back."""
        if (
            hasattr(default, "__next__")  # It would be used up by being shown.
            or isinstance(default, (bytes, bytearray))
            or (isinstance(default, int) and abs(default) > MAX_SAFE_INTEGER)
            or (default is None and "type" in self.schema)
        ):
            return self
        try:
            return self.with_keywords(default=to_json(default, limit=MAX_DEFAULT_BYTES))
        except Exception:
            return self


ANYTHING = Shape({}, lambda value: value)


class Mismatch(Refusal):
    """A JSON value that cannot become the type that its parameter names."""

    code = "invalid_input"

    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.path: list[str | int] = []

    def __str__(self) -> str:
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path[::-1])
        return f"{steps.lstrip('.') or 'input'}: {self.problem}"


class _Unexpected(Mismatch):
    """A union drops most of these, so the value, which may be large, is not written out until it is read."""

    def __init__(self, what: str, value: object) -> None:
        super().__init__(f"expected {what}")
        self._value = value

    def __str__(self) -> str:
        return f"{super().__str__()}, got {clipped(json.dumps(self._value, ensure_ascii=False), 60)}"


def expected(what: str, value: object) -> Mismatch:
    return _Unexpected(what, value)


def convert_at(step: str | int, convert: Convert, value: object) -> Any:
    try:
        return convert(value)
    except Mismatch as mismatch:
        mismatch.path.append(step)
        raise


def object_shape(fields: dict[str, Shape], required: list[str], others: Shape | None = None) -> Shape:
    """An object with named fields. It converts to a dict."""
    schema: Schema = {"type": "object", "properties": {name: shape.schema for name, shape in fields.items()}}
    if required:
        schema["required"] = required
    schema["additionalProperties"] = (others.schema or True) if others else False

    def convert(value: object) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise expected("an object", value)
        for name in required:
            if name not in value:
                raise Mismatch(f'"{name}" is required')
        converted = {}
        for name, item in value.items():
            shape = fields.get(name, others)
            if shape is None:
                raise Mismatch(f'there is no field "{name}"')
            converted[name] = convert_at(name, shape.convert, item)
        return converted

    return Shape(schema, convert)
