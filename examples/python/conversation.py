"""A pytool that edits the conversation that it is part of.

toolspan --pytool examples/python/conversation.py
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Annotated

if TYPE_CHECKING:
    from toolspan import Agent

agent: Agent


def _load_pytool(handle: Agent) -> None:
    global agent
    agent = handle
    agent.system += "\nWhen the user states a lasting preference, keep it with `remember`."


def remember(fact: Annotated[str, "One sentence about the user"]) -> str:
    """Keep a fact in the system prompt, where it outlasts the history.

    @mutates
    """
    agent.system += f"\n- {fact}"
    return "Remembered."


def start_over(summary: str) -> str:
    """Replace the conversation so far with a summary of it.

    @mutates

    Args:
        summary: Everything that is needed to go on.
    """
    agent.history = [{"role": "user", "content": f"So far: {summary}"}]
    return "The history is now the summary."


def ask_panel(question: str, roles: list[str]) -> dict[str, str]:
    """Put one question to several fresh agents at once.

    Args:
        question: It must make sense without this conversation.
        roles: Who answers, such as "a lawyer".

    Returns:
        Each role's answer.
    """

    def ask(role: str) -> str:
        member = agent.duplicate()
        member.flush_history()
        member.system = f"You are {role}. Answer in two sentences."
        return member.run(question)

    with ThreadPoolExecutor() as pool:
        return dict(zip(roles, pool.map(ask, roles)))
