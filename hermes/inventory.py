"""Tells the service which MCP tools and granted plugin tools this process has, and runs them for its guests."""

import hashlib
import inspect
import json
import os
import sys
import threading
import time
from functools import partial
from typing import Any

from .door import Refused
from .host import Json, hermes
from .launch import Unavailable
from .plugin import Plugin
from .profile import Profile

# Hermes registers a server's tools one by one, and half a list must not be pinned as the whole.
SETTLE_SECONDS = 0.05
# A run that the service has given up on keeps its place until the tool returns.
RUNS_AT_ONCE = 32


class Inventory:
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._described: dict[str, tuple[object, Json]] = {}
        self._reported: dict[Profile, object] = {}
        self._reporting = threading.Lock()
        self._runs = threading.BoundedSemaphore(RUNS_AT_ONCE)
        plugin.jobs["run_tool"] = self._run
        plugin.while_attached.append(self.report)

    def describe(self, name: str) -> Json | None:
        """A registered tool, with a digest of all that the model is told about it."""
        entry = hermes("tools.registry").registry.get_entry(name)
        if not entry:
            return None
        known = self._described.get(name)
        if known and known[0] is entry:
            return known[1]
        tool = {"name": name, "toolset": entry.toolset, "schema": entry.schema}
        if not entry.toolset.startswith("mcp-"):
            tool["sourceFile"] = _source_of(entry.handler)
        tool["digest"] = hashlib.sha256(json.dumps(tool, sort_keys=True, default=str).encode()).hexdigest()[:32]
        self._described[name] = (entry, tool)
        return tool

    def report(self, profile: Profile, *, start: bool = False) -> None:
        """Does nothing if the service has been told of these same tools since it started."""
        with self._reporting:
            tools = self._list(profile)
            if self._reported.get(profile) == (profile.attachments, tools):
                return
            while True:
                time.sleep(SETTLE_SECONDS if tools else 0)
                earlier, tools = tools, self._list(profile)
                if tools == earlier:
                    break
            grants = profile.manifest().get("grants", ())
            folders = {each["folder"]: os.path.expandvars(os.path.expanduser(each["folder"])) for each in grants}
            loaded = [each["plugin"] for each in grants if self._is_loaded(each["plugin"])]
            try:
                if start:
                    profile.connect()
                attachment = profile.attachments
                body = {"process": os.getpid(), "tools": tools, "folders": folders, "plugins": loaded}
                # A confined copy of one of Hermes's servers must find what Hermes's own does.
                node_path = hermes("hermes_constants").with_hermes_node_path({"PATH": ""})["PATH"]
                body["shell"] = {"cwd": os.getcwd(), "path": os.environ.get("PATH", ""), "nodePath": node_path}
                profile.door.request("/hermes/inventory", body, start=False)
            except (Unavailable, Refused):
                # It is sent again once the service is back.
                attachment = profile.attachments
            self._reported[profile] = (attachment, tools)

    def _list(self, profile: Profile) -> list[Json]:
        registry = hermes("tools.registry").registry
        grants = {each["tool"]: each for each in profile.manifest().get("grants", ())}
        hints = _hints()
        return [
            {**tool, **hints.get(name, {}), "grant": grants.get(name)}
            for name in registry.get_all_tool_names()
            if (name in grants or name.startswith("mcp__")) and (tool := self.describe(name))
        ]

    def _is_loaded(self, name: str) -> bool:
        if hasattr(self._plugin.ctx, "has_plugin"):
            return bool(self._plugin.ctx.has_plugin(name))
        plugins = hermes("hermes_cli.plugins").get_plugin_manager().list_plugins()
        return any(each["enabled"] and name in (each["name"], each["key"]) for each in plugins)

    def _run(self, job: Json) -> Json:
        tool = self.describe(job["name"])
        if not tool or tool["digest"] != job["digest"]:
            return {"unsent": "The tool has changed in Hermes."}
        if not hermes("tools.registry").registry.get_definitions({job["name"]}, quiet=True):
            return {"unsent": "Hermes says that the tool is not available."}
        if not self._runs.acquire(blocking=False):
            return {"unsent": f"Hermes is already running {RUNS_AT_ONCE} tools for guests."}
        try:
            result = self._plugin.ctx.dispatch_tool(job["name"], job["args"])
            return {"result": result if isinstance(result, str) else json.dumps(result)}
        finally:
            self._runs.release()


def _source_of(handler: Any) -> str | None:
    while isinstance(handler := inspect.unwrap(handler), partial):
        handler = handler.func
    try:
        return inspect.getsourcefile(handler if inspect.isroutine(handler) else type(handler))
    except TypeError:
        return None


def _hints() -> dict[str, Json]:
    """The titles and annotations that Hermes drops when it registers an MCP tool.

    Only a private table has them. Where it is missing or laid out otherwise, each share needs a confirmation.
    """
    hints = {}
    for server in list(getattr(sys.modules.get("tools.mcp_tool"), "_servers", {}).values()):
        for tool in getattr(server, "_tools", ()):
            if hasattr(tool, "model_dump"):
                listed = tool.model_dump(
                    mode="json", by_alias=True, exclude_none=True, include={"title", "annotations"}
                )
                hints[f"mcp__{_plain(server.name)}__{_plain(tool.name)}"] = {"hints": listed}
    return hints


def _plain(name: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)
