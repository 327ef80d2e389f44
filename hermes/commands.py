"""Slash commands, which the service answers, and `hermes sharelet`, which runs Sharelet's own command line."""

import argparse
import subprocess
import sys
from collections.abc import Awaitable, Callable

from .door import Refused
from .host import Json
from .launch import Unavailable
from .plugin import Plugin

# Hermes gives up on a command after 30 seconds.
COMMAND_SECONDS = 25


def register(plugin: Plugin) -> None:
    registered: set[str] = set()

    def offer(manifest: Json) -> None:
        for command in manifest["commands"]:
            name = command["name"]
            if name not in registered:
                registered.add(name)
                plugin.ctx.register_command(name, _handler(plugin, name), command["description"], command["usage"])

    offer(
        {
            "commands": [
                {"name": "sharelet", "description": "Sharelet's links and requests", "usage": "[status | open | pause]"}
            ]
        }
    )
    plugin.on_manifest.append(offer)


def forward(
    plugin: Plugin, name: str, summary: str, *prefix: str, then: Callable[[list[str]], None] | None = None
) -> None:
    """Makes `hermes NAME WORDS…` run `sharelet PREFIX… WORDS…` on the profile's data, and `then` if that succeeds."""

    def set_up(parser: argparse.ArgumentParser) -> None:
        # Flags, --help among them, are Sharelet's to read.
        parser.prefix_chars = "\0"
        parser.add_argument("words", nargs=argparse.REMAINDER)

    def run(arguments: argparse.Namespace) -> None:
        launcher = plugin.profile().launcher
        try:
            code = subprocess.call(launcher.command(*prefix, *arguments.words), env=launcher.environment())
        except Unavailable as error:
            sys.exit(str(error))
        if then and code == 0:
            then(arguments.words)
        sys.exit(code)

    plugin.ctx.register_cli_command(name, summary, set_up, run)


def _handler(plugin: Plugin, name: str) -> Callable[[str], Awaitable[str]]:
    def ask(text: str) -> str:
        try:
            body = {"name": name, "text": text, "place": plugin.place()}
            return str(plugin.profile().request("/hermes/commands", body, seconds=COMMAND_SECONDS)["text"])
        except (Unavailable, Refused) as error:
            return str(error)

    async def handle(text: str) -> str:
        import asyncio

        # Waiting here would stop the gateway's event loop.
        return await asyncio.to_thread(ask, text)

    return handle
