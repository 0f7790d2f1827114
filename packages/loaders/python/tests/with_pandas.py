"""Needs pandas, so discovery passes it by: `python -m unittest tests.with_pandas`."""

import unittest

import pandas as pd
from toolspan_host.failures import Refusal
from toolspan_host.results import to_json

ORDERS = pd.DataFrame(
    {"city": ["Oslo", "Rome"], "n": [1, 2], "total": [1.5, None], "due": pd.to_datetime(["2030-01-31", None])}
)


class PandasTest(unittest.TestCase):
    def test_labels_are_kept_and_missing_values_are_null(self):
        for at, (value, expected) in enumerate(
            [
                (ORDERS[ORDERS.n > 1], [{"city": "Rome", "n": 2, "total": None, "due": None}]),
                (ORDERS[ORDERS.n > 2], []),
                (ORDERS.iloc[0], {"city": "Oslo", "n": 1, "total": 1.5, "due": "2030-01-31T00:00:00"}),
                (ORDERS.total, [1.5, None]),
                (ORDERS.groupby("city").n.sum(), {"Oslo": 1, "Rome": 2}),
                (ORDERS.n.value_counts(), {"1": 1, "2": 1}),
                (ORDERS.groupby("city")[["n"]].sum(), [{"city": "Oslo", "n": 1}, {"city": "Rome", "n": 2}]),
                (ORDERS[:1].groupby(["city", "n"]).total.sum(), [{"city": "Oslo", "n": 1, "total": 1.5}]),
                ([pd.NA, pd.NaT], [None, None]),
            ]
        ):
            with self.subTest(at):
                self.assertEqual(to_json(value), expected)

    def test_a_repeated_label_is_refused(self):
        for value in (ORDERS[["n", "n"]], pd.Series([1, 2], index=["a", "a"])):
            with self.assertRaisesRegex(Refusal, "labelled twice"):
                to_json(value)
