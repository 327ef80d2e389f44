"""Tells the service when a turn has ended, and when Hermes waits for an approval."""

import contextlib

from .door import Refused
from .launch import Unavailable
from .plugin import Plugin
from .profile import in_background

# The turn waits this long at most. A one-shot Hermes would otherwise exit before anything was sent.
RING_SECONDS = 1


def register(plugin: Plugin) -> None:
    def send(event: str, session: str) -> None:
        with contextlib.suppress(Unavailable, Refused):
            body = {"event": event, "place": plugin.place(session)}
            plugin.profile().door.request("/hermes/events", body, start=False)

    def ring(event: str, session: str = "") -> None:
        in_background(send, event, session).join(RING_SECONDS)

    def turn_ended(session_id: str = "", interrupted: bool = False, **_: object) -> None:
        if not interrupted:
            ring("turn_ended", session_id)

    def approval_asked(surface: str = "", **_: object) -> None:
        # On the surface "smart" a model answers, not a person.
        if surface != "smart":
            ring("approval_asked")

    plugin.ctx.register_hook("on_session_end", turn_ended)
    plugin.ctx.register_hook("pre_approval_request", approval_asked)
