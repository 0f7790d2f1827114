"""A stand-in for a shop's billing system."""

_TOTALS = {"A-1041": 59.90, "A-1042": 12.50}


def refund(order: str) -> dict[str, object]:
    """Pay back an order in full.

    Args:
        order: The order's number, such as A-1041.
    """
    if order not in _TOTALS:
        raise ValueError(f"There is no open order {order}.")
    return {"order": order, "refunded": _TOTALS.pop(order)}
