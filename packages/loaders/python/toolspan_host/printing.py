"""Sends what tools print to the user, under the call that printed it."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

from .calls import Call, current_call
from .channel import Channel

MAX_LINE_BYTES = 1 << 16
# The parent shows less than this of what one call prints, and says so. Sending more would only take time.
MAX_SENT_BYTES = 4 << 20


class _Printed(io.RawIOBase):
    name = "<toolspan>"

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def close(self) -> None:
        """Stays open: scripts wrap `sys.stdout.buffer` anew, and the wrapper closes it when dropped."""

    def write(self, data: Any) -> int:
        call = None if self._channel.forked else current_call()
        if call is None or call.ended:
            return os.write(2, data)
        if call.printed_bytes > MAX_SENT_BYTES:
            return len(data)
        call.printed_bytes += len(data)
        call.printed += bytes(data[:MAX_SENT_BYTES])
        if len(call.printed) > MAX_LINE_BYTES:
            flush_printed(call)
        elif b"\n" in call.printed:
            lines, _, call.printed = call.printed.rpartition(b"\n")
            _send(call, lines)
        return len(data)


def capture_printing(channel: Channel) -> None:
    for name in ("stdout", "stderr"):
        raw: Any = _Printed(channel)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="\n", write_through=True)
        setattr(sys, name, stream)


def flush_printed(call: Call) -> None:
    text, call.printed = call.printed, b""
    _send(call, text.removesuffix(b"\n"))


def _send(call: Call, text: bytes) -> None:
    call.channel.send({"op": "log", "id": call.id, "text": text.decode(errors="replace")})
