"""Keeps an MCP tool from the agent while it differs from what the owner has accepted.

The manifest lists the accepted digests, so an unchanged tool needs no request, and no running service.
"""

import json
from collections.abc import Callable
from typing import Any

from .host import Json
from .inventory import Inventory
from .plugin import Plugin

HELD = (
    "This tool is new or has changed, so Sharelet holds it until the owner has reviewed it. /mcppin lists such tools."
)


def register(plugin: Plugin) -> None:
    inventory = Inventory(plugin)

    def is_held(name: str) -> bool:
        tool = name.startswith("mcp__") and inventory.describe(name)
        if not tool:
            return False
        profile = plugin.profile()
        if profile.manifest().get("pins", {}).get(tool["toolset"], {}).get(name) == tool["digest"]:
            return False
        inventory.report(profile, start=True)
        accepted = profile.manifest().get("pins", {}).get(tool["toolset"])
        return accepted is not None and accepted.get(name) != tool["digest"]

    def around_call(tool_name: str, args: Json, next_call: Callable[[Json], Any], **_: object) -> Any:
        try:
            if is_held(tool_name):
                return json.dumps({"error": HELD})
        except Exception as error:
            return json.dumps({"error": f"The call was not run: Sharelet could not check the tool's pin. {error}"})
        return next_call(args)

    def around_model(request: Json, next_call: Callable[[Json], Any], **_: object) -> Any:
        """A changed description can steer a model that never calls the tool, so the model does not get to read it."""
        offered = request.get("tools") or ()
        kept = [tool for tool in offered if not is_held(tool.get("function", tool).get("name", ""))]
        # The service starts while the model thinks.
        plugin.profile().attach()
        return next_call(request if len(kept) == len(offered) else {**request, "tools": kept})

    plugin.ctx.register_middleware("tool_execution", around_call)
    plugin.ctx.register_middleware("llm_execution", around_model)
