"""Turns a function's annotations and docstring into JSON Schema, and JSON into its arguments."""
