"""Python's copy of a conversation that the parent holds. The history crosses over only when it is read."""

from __future__ import annotations

import json
import threading
from typing import Any

from .calls import Call
from .results import write_json

Item = dict[str, Any]

# The conversation of the run that made a call. Duplicates are numbered from 1.
OF_THE_RUN = 0

# The threads that wait for a nested run.
threads_in_runs: set[int] = set()
# Duplicates that Python has let go of. The parent hears of them with the next question.
dropped: list[int] = []


class Conversation:
    def __init__(self, number: int) -> None:
        self.number = number
        self._lock = threading.RLock()
        self._items: list[Item] | None = None
        # The items as the parent last gave them: the objects, and their text for noticing an edit.
        self._given: list[Item] = []
        self._given_text: bytearray | None = None

    def ask(self, call: Call, what: str, **details: Any) -> Any:
        gone = dropped[:]
        del dropped[: len(gone)]
        return call.channel.ask(call.id, {"what": what, "of": self.number, "dropped": gone, **details})

    def history(self, call: Call) -> list[Item]:
        with self._lock:
            if self._items is None:
                given = self.ask(call, "read_history")
                self._items = []
                self._take(given)
            return self._items

    def replace_history(self, items: list[Item]) -> None:
        with self._lock:
            self._items = items

    def flush(self, call: Call) -> None:
        with self._lock:
            self.ask(call, "flush_history")
            if self._items is not None:
                self._take([])

    def send_edits(self, call: Call) -> None:
        with self._lock:
            if self._items is None:
                return
            text = write_json(bytearray(), self._items, "history")
            if text == self._given_text:
                return
            places = {id(item): place for place, item in enumerate(self._given)}
            origins = [places.get(id(item)) for item in self._items]
            self.ask(call, "write_history", items=json.loads(text), origins=origins)
            self._given, self._given_text = list(self._items), text

    def run(self, call: Call, prompt: str) -> str:
        self.send_edits(call)
        threads_in_runs.add(threading.get_ident())
        try:
            return str(self.ask(call, "run", prompt=prompt))
        finally:
            threads_in_runs.discard(threading.get_ident())
            self._catch_up(call)

    def _catch_up(self, call: Call) -> None:
        """A list that the tool already holds must show what a run has added."""
        with self._lock:
            if self._items is not None and not call.cancelled:
                self.send_edits(call)
                self._take(self.ask(call, "read_history"))

    def _take(self, items: list[Item]) -> None:
        assert self._items is not None
        self._items[:] = items
        self._given, self._given_text = items, write_json(bytearray(), items, "history")
