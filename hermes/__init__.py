"""Sharelet's plugin for Hermes Agent. It carries calls to the Sharelet service, which makes every decision."""

from pathlib import Path
from typing import Any

from . import bell, commands, dry_run, guard, image_key, pins, secret_entry, tabs, tools
from .plugin import Plugin

MODULES = (
    tools,
    commands,
    pins,
    bell,
    image_key,
    # Ahead of the guard, which needs what it tells the service.
    tabs,
    guard,
    dry_run,
    secret_entry,
)


def register(ctx: Any) -> None:
    plugin = Plugin(ctx)
    commands.forward(plugin, "sharelet", "Run a Sharelet command for this profile")
    if not plugin.is_enabled():
        return
    ctx.register_skill("sharing", Path(__file__).parent / "skills" / "sharing" / "SKILL.md", "Share a tool as a link")
    for module in MODULES:
        module.register(plugin)
    plugin.begin()
