"""What the host knows of one type: its schema, and how to make a value of it from JSON."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..failures import Refusal
from ..results import to_json

Schema = dict[str, Any]
Convert = Callable[[Any], Any]


class Shape:
    def __init__(self, schema: Schema, convert: Convert) -> None:
        self.schema = schema
        self.convert = convert

    def with_keywords(self, **keywords: Any) -> Shape:
        return Shape({**self.schema, **keywords}, self.convert)

    def with_hint(self, hint: str | None) -> Shape:
        return self.with_keywords(description=hint) if hint else self

    def with_default(self, default: object) -> Shape:
        # An iterator would be used up by being shown, and bytes are written otherwise than they are read.
        if hasattr(default, "__next__") or isinstance(default, bytes):
            return self
        try:
            return self.with_keywords(default=to_json(default))
        except Refusal:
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


def expected(what: str, value: object) -> Mismatch:
    shown = json.dumps(value, ensure_ascii=False)
    return Mismatch(f"expected {what}, got {shown if len(shown) <= 60 else shown[:60] + '…'}")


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
