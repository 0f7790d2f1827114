"""Lets a pytool write `from toolspan import Agent` for its annotations. toolspan.pyi holds the types."""

from toolspan_host.agent import Agent

__all__ = ["Agent"]
