"""Defines a function from source text, as a file of a user would."""

import inspect
import itertools
import sys
import textwrap
import types

from toolspan_host.schema.docstring import parse_docstring
from toolspan_host.schema.signature import Signature

PRELUDE = """
import enum
from dataclasses import InitVar, dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import *
from uuid import UUID
"""
_numbers = itertools.count()


def define(source, postponed=True):
    """The signature of the function `f`, and the module that holds it."""
    module = types.ModuleType(f"defined_{next(_numbers)}")
    sys.modules[module.__name__] = module
    future = "from __future__ import annotations" if postponed else ""
    exec(future + PRELUDE + textwrap.dedent(source), vars(module))
    return Signature(module.f, parse_docstring(inspect.getdoc(module.f) or "")), module
