"""Tells the service which hosts are this profile's own interface, before the first call that could reach them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import host
from .guard import covering
from .host import Json
from .plugin import Plugin

# Where `hermes dashboard` and the desktop app's backend listen, unless they are told otherwise.
DASHBOARD = "localhost:9119"


def register(plugin: Plugin) -> None:
    told: dict[Path, str] = {}

    def around(tool_name: str, args: Json, next_call: Callable[[Json], Any], **_: Any) -> Any:
        try:
            profile = plugin.profile()
            if _needs_hosts(profile.manifest(), tool_name, args):
                # The service may have been started by someone else, without this profile's environment.
                hosts = host.hermes("agent.secret_scope").get_secret("HERMES_TABS_OWN_HOSTS", "")
                if told.get(host.home()) != hosts:
                    profile.request("/tabs/own-hosts", {"hosts": f"{DASHBOARD},{hosts}"})
                    told[host.home()] = hosts
        except Exception as error:
            return json.dumps({"error": f"The call was not run. {error}"})
        return next_call(args)

    plugin.ctx.register_middleware("tool_execution", around)


def _needs_hosts(manifest: Json, tool: str, args: Json) -> bool:
    ours = {each["name"] for each in manifest.get("tools", ())}
    if tool.startswith("mcp__tabs__") or {tool, "list_connected_browsers"} <= ours:
        return True
    return any(each["guard"] == "blocked sites" for each in covering(manifest.get("calls", ()), tool, args))
