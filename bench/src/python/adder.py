"""The function that every contender serves."""


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b
