"""Dry runs. The service says which calls belong to one, and this runs Hermes's own tools inside it."""

import argparse
import os
import sys
from collections.abc import Callable
from typing import Any

from .. import commands
from ..door import Refused
from ..host import Json, hermes
from ..launch import Unavailable
from ..plugin import Plugin
from . import side_routes

NOTES_SECONDS = 60


def register(plugin: Plugin) -> None:
    def run(dry_run: Json, call: Json, next_call: Callable[[Json], Any]) -> Any:
        from .calls import run_inside

        return run_inside(plugin.profile(), dry_run, call, next_call)

    def cover_profile(words: list[str]) -> None:
        parser = argparse.ArgumentParser(add_help=False)
        parser.add_argument("command", nargs="?")
        parser.add_argument("--root", default=".")
        parser.add_argument("-h", "--help", action="store_true")
        given = parser.parse_known_args(words)[0]
        if given.command != "on" or given.help:
            return
        try:
            body = {"root": os.path.realpath(given.root)}
            print(plugin.profile().request("/hermes/dry-runs/profile", body)["text"], file=sys.stderr)
        except (Unavailable, Refused) as error:
            sys.exit(f"Hermes is not in the dry run. {error}")

    def write_notes(messages: list[Json]) -> Json:
        """Or gives the key for OpenRouter, where this Hermes lends plugins no model."""
        llm = getattr(plugin.ctx, "llm", None)
        if llm is None:
            return {"key": hermes("agent.secret_scope").get_secret("OPENROUTER_API_KEY")}
        return {"text": llm.complete(messages, timeout=NOTES_SECONDS, purpose="dry-run notes").text}

    side_routes.register(plugin)
    plugin.runners["dry-run"] = run
    plugin.jobs["dry-run-notes"] = write_notes
    commands.forward(plugin, "ghost", "Dry runs: work in a throwaway copy of a folder", "ghost", then=cover_profile)
