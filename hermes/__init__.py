"""Sharelet's plugin for Hermes Agent. It carries calls to the Sharelet service, which makes every decision."""

from pathlib import Path
from typing import Any

from . import bell, commands, dry_run, guard, guidance, jobs, masking, pins, secret_entry, tools
from .plugin import Plugin

SKILLS = {"sharing": "Share a tool as a link", "secrets": "Use a password, token or key without seeing it"}
MODULES = (
    tools,
    commands,
    guidance,
    # Ahead of the pins, so that it gets Hermes's own request and no copy.
    masking,
    pins,
    bell,
    jobs,
    guard,
    dry_run,
    secret_entry,
)


def register(ctx: Any) -> None:
    plugin = Plugin(ctx)
    commands.forward(plugin, "sharelet", "Run a Sharelet command for this profile")
    if not plugin.is_enabled():
        return
    for name, description in SKILLS.items():
        ctx.register_skill(name, Path(__file__).parent / "skills" / name / "SKILL.md", description)
    for module in MODULES:
        module.register(plugin)
    plugin.begin()
