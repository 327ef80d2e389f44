"""Sharelet's plugin for Hermes Agent. It carries calls to the Sharelet service, which makes every decision."""

from typing import Any

from . import commands, guard, tabs, tools
from .plugin import Plugin

MODULES = (
    tools,
    commands,
    # Ahead of the guard, which needs what it tells the service.
    tabs,
    guard,
)


def register(ctx: Any) -> None:
    plugin = Plugin(ctx)
    for module in MODULES:
        module.register(plugin)
    plugin.begin()
