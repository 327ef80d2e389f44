"""Dry runs. The service says which calls belong to one, and this runs Hermes's own tools inside it."""

import argparse
import os
import sys
from collections.abc import Callable
from typing import Any

from .. import commands
from ..door import Refused
from ..host import Json
from ..launch import Unavailable
from ..plugin import Plugin
from . import side_routes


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

    side_routes.register(plugin)
    plugin.runners["dry-run"] = run
    commands.forward(plugin, "ghost", "Dry runs: work in a throwaway copy of a folder", "ghost", then=cover_profile)
