"""Lets Pydantic describe and check its own types. The host never imports it: a tool that uses it has."""

from __future__ import annotations

import json
import math
import operator
import sys
from collections.abc import Callable
from typing import Annotated, Any

from ..results import is_loaded_instance
from .shape import Convert, Mismatch, Schema, Shape, expected

_CONSTRAINTS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
}
_BOUNDS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "gt": ("more than", operator.gt),
    "ge": ("at least", operator.ge),
    "lt": ("less than", operator.lt),
    "le": ("at most", operator.le),
    "multiple_of": ("a multiple of", lambda value, step: not value % step),
}
_SIZED = {"string": "Length", "array": "Items", "object": "Properties"}


def pydantic_shape(cls: Any, definitions: dict[str, Schema], for_output: bool) -> Shape | None:
    if "pydantic" not in sys.modules:
        return None
    if hasattr(cls, "__get_pydantic_core_schema__") or hasattr(cls, "__pydantic_validator__"):
        adapter = sys.modules["pydantic"].TypeAdapter(cls)
        mode = "serialization" if for_output else "validation"

        def describe(template: str) -> Any:
            return adapter.json_schema(ref_template=template, mode=mode)

        def validate(value: object) -> Any:
            # As JSON, so that a strict model takes a date from a string.
            return adapter.validate_json(json.dumps(value))

    elif hasattr(cls, "__fields__") and hasattr(cls, "parse_obj"):

        def describe(template: str) -> Any:
            return json.loads(cls.schema_json(ref_template=template))

        validate = cls.parse_obj
    else:
        return None

    prefix = ""
    while True:  # Two models may each refer to another class of one name.
        schema = json.loads(json.dumps(describe(f"#/$defs/{prefix}{{model}}")), object_hook=_finite_part)
        own = {**schema.pop("$defs", {}), **schema.pop("definitions", {})}
        if all(definitions.get(prefix + name, body) == body for name, body in own.items()):
            break
        prefix += "_"
    definitions.update({prefix + name: body for name, body in own.items()})
    return Shape(schema, _with_mismatches(validate))


def _with_mismatches(validate: Convert) -> Convert:
    def convert(value: object) -> Any:
        try:
            return validate(value)
        except ValueError as error:
            if not hasattr(error, "errors"):
                raise
            issues = [(".".join(map(str, issue["loc"])), issue["msg"]) for issue in error.errors()]
            raise Mismatch("; ".join(f"{at}: {text}" if at else text for at, text in issues)) from None

    return convert


def is_field(value: object) -> bool:
    return is_loaded_instance(value, "pydantic.fields", "FieldInfo")


def with_metadata(shape: Shape, metadata: Any) -> Shape:
    """Applies one extra of `Annotated`: a hint, a Pydantic `Field` or validator, or a bound."""
    if isinstance(metadata, str):
        return shape.with_hint(metadata)
    for name in ("description", "documentation"):
        if isinstance(getattr(metadata, name, None), str):
            shape = shape.with_hint(getattr(metadata, name))
    for inner in getattr(metadata, "metadata", ()) if is_field(metadata) else ():
        shape = with_metadata(shape, inner)
    names = dict(_CONSTRAINTS)
    for member in shape.schema.get("anyOf", [shape.schema]):
        size = _SIZED.get(str(member.get("type")))
        if size:
            names.update(min_length=f"min{size}", max_length=f"max{size}")
    bounds = {keyword: getattr(metadata, name, None) for name, keyword in names.items()}
    plain = {key: bound for key, bound in bounds.items() if type(bound) in (int, float, str)}
    return _enforced(shape, metadata).with_keywords(**_finite_part(plain))


def _enforced(shape: Shape, metadata: Any) -> Shape:
    """A schema has no validators, and its bounds do not reach a date, or a Decimal that comes as a string."""
    is_validator = hasattr(metadata, "__get_pydantic_core_schema__")
    is_rule = type(metadata).__module__.startswith(("pydantic", "annotated_types")) and not is_field(metadata)
    pydantic: Any = sys.modules.get("pydantic")
    if not (hasattr(pydantic, "AfterValidator") and (is_validator or is_rule)):
        return _bounded(shape, metadata)
    try:
        converted = pydantic.AfterValidator(lambda value: shape.convert(value))
        check = _with_mismatches(pydantic.TypeAdapter(Annotated[Any, converted, metadata]).validate_python)
    except Exception:
        return shape  # A mark that only Pydantic's own types can have, such as a discriminator.
    return Shape(shape.schema, lambda value: shape.convert(value) if value is None else check(value))


def _bounded(shape: Shape, metadata: Any) -> Shape:
    """Without Pydantic 2, checks bounds such as those of `annotated_types` on what is no JSON number."""
    bounds = {name: getattr(metadata, name) for name in _BOUNDS if getattr(metadata, name, None) is not None}

    def convert(given: object) -> Any:
        value = shape.convert(given)
        if value is None or isinstance(value, (int, float, str, list, dict)):
            return value
        for name, bound in bounds.items():
            words, holds = _BOUNDS[name]
            try:
                # The float 0.1 is a little more than the Decimal 0.1 that its author meant.
                is_float = type(bound) is float and math.isfinite(bound)
                fits = holds(value, type(value)(str(bound)) if is_float else bound)
            except (TypeError, ValueError, ArithmeticError):
                fits = False
            if not fits:
                raise expected(f"{words} {bound}", given)
        return value

    return Shape(shape.schema, convert) if bounds else shape


def _finite_part(schema: Schema) -> Schema:
    """Infinity is a common default or bound, and JSON cannot carry it."""
    return {key: value for key, value in schema.items() if type(value) is not float or math.isfinite(value)}
