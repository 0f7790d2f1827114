"""The tool that stock.recording.json was recorded with."""


def count_stock(sku: str) -> int:
    """Count how many of an item the warehouse has.

    Args:
        sku: The item's code, such as A-1.
    """
    return {"A-1": 4}.get(sku, 0)
