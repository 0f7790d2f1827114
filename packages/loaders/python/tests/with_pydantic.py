"""Needs Pydantic 2, so discovery passes it by: `python -m unittest tests.with_pydantic`."""

import sys
import unittest
from datetime import date
from decimal import Decimal

from toolspan_host.failures import Refusal
from toolspan_host.results import to_json
from toolspan_host.schema.shape import Mismatch

from .defined import define

MODELS = """
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, create_model, field_validator
class Line(BaseModel):
    model_config = ConfigDict(strict=True)
    due: date = Field(alias="dueOn")
class Order(BaseModel):
    lines: List[Line]
    extra: Any = None
    @field_validator("lines")
    @classmethod
    def some(cls, lines):
        assert lines, "needs a line"
        return lines
"""


class PydanticTest(unittest.TestCase):
    def test_an_infinite_default_or_bound_is_left_out(self):
        signature, _ = define(
            MODELS
            + "class Span(BaseModel):\n  top: float = 1e999\ndef f(a: Span, b: float = Field(le=1e999)): pass"
        )
        properties = to_json(signature.input_schema)["properties"]
        self.assertEqual(properties["a"]["properties"]["top"], {"title": "Top", "type": "number"})
        self.assertEqual(properties["b"], {"type": "number"})

    def test_a_model_has_a_nested_schema_and_arrives_as_an_instance(self):
        signature, module = define(MODELS + "def f(orders: list[Order]) -> Order: return orders[0]")
        schema = signature.input_schema
        self.assertEqual(
            schema["properties"]["orders"]["items"]["properties"]["lines"]["items"], {"$ref": "#/$defs/Line"}
        )
        self.assertEqual(schema["$defs"]["Line"]["required"], ["dueOn"])
        given = {"lines": [{"dueOn": "2030-01-31"}], "extra": None}
        order = signature.call({"orders": [given]})
        self.assertIsInstance(order, module.Order)
        self.assertEqual(order.lines[0].due, date(2030, 1, 31))
        self.assertEqual(to_json(order), given)
        self.assertIn("Line", signature.output_schema["$defs"])

    def test_a_validator_names_its_field(self):
        with self.assertRaisesRegex(Mismatch, "^order: lines: .*needs a line"):
            define(MODELS + "def f(order: Order): pass")[0].call({"order": {"lines": []}})

    def test_a_model_does_not_hide_what_json_cannot_carry(self):
        module = define(MODELS + "def f(): pass")[1]
        with self.assertRaisesRegex(Refusal, "NaN"):
            to_json(module.Order.model_construct(lines=[], extra=float("nan")))

    def test_fields_give_hints_bounds_and_defaults(self):
        signature, _ = define(
            MODELS + "def f(a: Annotated[str, Field(description='A', max_length=3)], url: HttpUrl,"
            " b: int = Field(5, ge=1)): return url, b"
        )
        properties = signature.input_schema["properties"]
        self.assertEqual(properties["a"], {"type": "string", "description": "A", "maxLength": 3})
        self.assertEqual(properties["b"], {"type": "integer", "minimum": 1, "default": 5})
        self.assertEqual(
            to_json(signature.call({"a": "", "url": "https://example.com/"})), ["https://example.com/", 5]
        )

    def test_bounds_and_validators_hold_where_a_schema_cannot_state_them(self):
        imports = "from pydantic import AfterValidator, BeforeValidator, Field, condecimal, constr\n"
        for parameter, given, gets, refused in [
            ("Annotated[Decimal, Field(gt=0, le=100)]", "5", Decimal(5), ["-5", "100.01"]),
            ("Decimal = Field(decimal_places=2)", 0.25, Decimal("0.25"), ["0.251"]),
            ("Annotated[Optional[Decimal], Field(gt=0)]", None, None, ["0"]),
            ("list[condecimal(ge=1)]", ["1"], [Decimal(1)], [["0"]]),
            ("Annotated[date, Field(ge=date(2030, 1, 1))]", "2030-01-31", date(2030, 1, 31), ["2029-12-31"]),
            ("constr(to_upper=True)", "a", "A", [1]),
            ("Annotated[bytes, AfterValidator(lambda data: int(data))]", "Nw==", 7, ["YQ=="]),
            ("Annotated[Decimal, BeforeValidator(lambda text: text.lstrip('£'))]", "£5", Decimal(5), ["$5"]),
            ("Annotated[int, Field(strict=True)]", 1, 1, ["1"]),
        ]:
            with self.subTest(parameter):
                signature, _ = define(f"{imports}def f(a: {parameter}): return a")
                self.assertEqual(signature.call({"a": given}), gets)
                for value in refused:
                    with self.assertRaisesRegex(Mismatch, r"^a(\[0\])?: "):
                        signature.call({"a": value})

    def test_two_classes_of_one_name_stay_apart(self):
        signature, _ = define(
            MODELS + "Other = create_model('Other', line=(create_model('Line', n=(int, ...)), ...))\n"
            "def f(a: Order, b: Other): pass"
        )
        name = signature.input_schema["properties"]["b"]["properties"]["line"]["$ref"].split("/")[-1]
        definitions = signature.input_schema["$defs"]
        self.assertEqual((definitions["Line"]["required"], definitions[name]["required"]), (["dueOn"], ["n"]))

    if sys.version_info < (3, 14):  # Pydantic's own limit.

        def test_models_of_the_first_version_work_too(self):
            signature, module = define(
                "from pydantic.v1 import BaseModel\nclass Old(BaseModel):\n  n: int\n"
                "def f(old: Old): return old"
            )
            self.assertEqual(signature.input_schema["properties"]["old"]["required"], ["n"])
            self.assertIsInstance(signature.call({"old": {"n": 1}}), module.Old)
            self.assertEqual(to_json(module.Old(n=1)), {"n": 1})
