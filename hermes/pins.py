"""Keeps an MCP tool from the agent while it differs from what the owner has accepted.

The service lists in the manifest all that may run, so an unchanged tool needs no request, and no running service.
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
        if _is_listed(profile.manifest().get("pins", {}).get(tool["toolset"]), tool):
            return False
        inventory.report(profile, start=True)
        # Without any, this guard is off.
        pins = profile.manifest().get("pins", {})
        return bool(pins) and not _is_listed(pins.get(tool["toolset"], pins.get("*")), tool)

    def around_call(tool_name: str, args: Json, next_call: Callable[[Json], Any], **_: object) -> Any:
        try:
            if is_held(tool_name):
                return json.dumps({"error": HELD})
        except Exception as error:
            return json.dumps({"error": f"The call was not run: Sharelet could not check the tool's pin. {error}"})
        return next_call(args)

    def accepted(tools: list[Json]) -> list[Json]:
        """A changed description can steer a model that never calls the tool, so the model does not get to read it."""
        return [tool for tool in tools if may_describe(_name_of(tool))]

    def may_describe(name: str) -> bool:
        try:
            return not is_held(name)
        except Exception:
            return False

    def around_model(request: Json, next_call: Callable[[Json], Any], **_: object) -> Any:
        # Bedrock keeps the tools one level down.
        holder = request.get("toolConfig") or request
        offered = holder.get("tools") or []
        if len(kept := accepted(offered)) < len(offered):
            changed = {**holder, "tools": kept}
            request = changed if holder is request else {**request, "toolConfig": changed}
        # The service starts while the model thinks.
        plugin.profile().attach()
        return next_call(request)

    def around_listing(assemble: Callable[..., Any], tools: list[Json], **named: Any) -> Any:
        """With tool search on, the search tool's own description lists the others."""
        assembled = assemble(tools, **named)
        return assemble(accepted(tools), **named) if assembled.activated else assembled

    def around_search(search: Callable[..., Any], args: Json, current_tool_defs: list[Json], **named: Any) -> Any:
        return search(args, current_tool_defs=accepted(current_tool_defs), **named)

    plugin.wrapping.wrap("tools.tool_search", "assemble_tool_defs", around_listing)
    for name in ("dispatch_tool_search", "dispatch_tool_describe"):
        plugin.wrapping.wrap("tools.tool_search", name, around_search)
    plugin.ctx.register_middleware("tool_execution", around_call)
    plugin.ctx.register_middleware("llm_execution", around_model)


def _is_listed(accepted: Json | str | None, tool: Json) -> bool:
    return accepted.get(tool["name"]) == tool["digest"] if isinstance(accepted, dict) else accepted == "any"


def _name_of(tool: Json) -> str:
    return str((tool.get("function") or tool.get("toolSpec") or tool).get("name", ""))
