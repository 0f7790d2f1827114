import collections
import dataclasses
import enum
import itertools
import json
import random
import unittest
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath

from toolspan_host.failures import Refusal
from toolspan_host.results import to_json


class Colour(str, enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Box:
    colour: Colour


class ResultsTest(unittest.TestCase):
    def test_values_are_written_faithfully(self):
        for value, expected in [
            (datetime(2030, 1, 31, 10, tzinfo=timezone.utc), "2030-01-31T10:00:00+00:00"),
            (timedelta(seconds=-90.5), "-PT90.5S"),
            (timedelta(minutes=10), "PT600S"),
            ({3, 1, 2}, [1, 2, 3]),
            (b"\0\xff", {"base64": "AP8="}),
            ([2**53 - 1, 2**63, -(2**63)], [2**53 - 1, "9223372036854775808", "-9223372036854775808"]),
            (Decimal("1.10"), "1.10"),
            (PurePosixPath("a/b"), "a/b"),
            ((Box(Colour.RED),), [{"colour": "red"}]),
            (collections.namedtuple("Pair", "a b")(1, 2), {"a": 1, "b": 2}),
            (collections.Counter("aab"), {"a": 2, "b": 1}),
            ({1: "a", None: "b", date(2030, 1, 31): "c"}, {"1": "a", "null": "b", "2030-01-31": "c"}),
            ({"b": 1, "a": 2}.keys(), ["b", "a"]),
            ((n for n in range(2)), [0, 1]),
        ]:
            with self.subTest(repr(value)):
                self.assertEqual(to_json(value), expected)

    def test_plain_data_is_written_as_the_json_module_would(self):
        chance = random.Random(1)
        scalars = [None, True, 0, -(2**53) + 1, 1e300, -0.0, 0.1, "", 'é😀"\\\n\0\x7f\u2028', "\ud800"]

        def made(depth):
            members = [made(depth - 1) for _ in range(chance.randrange(4))] if depth else []
            keyed = dict(zip(("__proto__", "\udfff", 1), members))
            return chance.choice((members, keyed, chance.choice(scalars)))

        for value in [*(made(4) for _ in range(1000)), 'a"é' * 400_000]:
            self.assertEqual(repr(to_json(value)), repr(json.loads(json.dumps(value))))

    def test_writing_stops_at_the_limit(self):
        doubled = []
        for _ in range(100):
            doubled = [doubled, doubled]
        for value in (doubled, itertools.count(), range(10**18), b"x" * 800, ["x" * 10**6] * 100_000):
            with self.assertRaisesRegex(Refusal, "larger than the limit of 1000 bytes"):
                to_json(value, limit=1000)

    def test_what_json_cannot_carry_is_refused_with_its_place(self):
        loop = []
        loop.append(loop)
        for value, message in [
            ({"mean": [float("nan")]}, r"^The result\['mean'\]\[0\] is NaN"),
            (float("-inf"), "is -inf"),
            ({1: "a", "1": "b"}, "two keys"),
            ({(1, 2): "a"}, "tuple as key"),
            (object(), "is of type object"),
            (1j, "is of type complex"),
            (loop, "contains itself"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(Refusal, message):
                to_json(value)
