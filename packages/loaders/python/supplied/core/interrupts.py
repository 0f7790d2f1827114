"""Lets a long tool stop at a point of its own choosing."""

from toolspan_host.calls import current_call


class OperationInterrupted(Exception):
    """The call was cancelled, or ran out of time."""


def raise_if_interrupted() -> None:
    call = current_call()
    if call and call.cancelled:
        raise OperationInterrupted("The call was interrupted.")
