"""Offers the agent whatever tools the service's agent door has."""

import base64
import json
import mimetypes
from functools import partial

from .door import Refused
from .host import Json, hermes
from .launch import Unavailable
from .plugin import Plugin

# Longer than any of the service's tools waits, for the owner or for a server.
CALL_SECONDS = 31 * 60

# Always there, so that the agent can say why the others are missing.
STATUS = {
    "name": "sharelet_status",
    "description": "Says whether Sharelet is running, and where its owner enters the console.",
    "parameters": {"type": "object", "properties": {}},
}


def register(plugin: Plugin) -> None:
    registered: dict[str, Json] = {}

    def call(name: str, args: Json, **_: object) -> str:
        try:
            body = {"name": name, "arguments": args}
            profile = plugin.profile()
            path = "/hermes/tools" if name in profile.manifest().get("pluginTools", [STATUS["name"]]) else "/calls"
            return _as_text(profile.request(path, body, seconds=CALL_SECONDS))
        except (Unavailable, Refused) as error:
            return json.dumps({"error": str(error)})

    def is_offered(name: str) -> bool:
        return name == STATUS["name"] or any(t["name"] == name for t in plugin.profile().manifest().get("tools", ()))

    def offer(manifest: Json) -> None:
        for schema in manifest["tools"]:
            name = schema["name"]
            if registered.get(name) != schema:
                registered[name] = schema
                plugin.ctx.register_tool(
                    name=name,
                    toolset="sharelet",
                    schema=schema,
                    handler=partial(call, name),
                    check_fn=partial(is_offered, name),
                    description=schema["description"],
                )

    offer({"tools": [STATUS]})
    plugin.on_manifest.append(offer)


def _as_text(result: Json) -> str:
    """An MCP result, as a Hermes tool returns one."""
    text = "\n".join(map(_block_text, result["content"])) or json.dumps(result.get("structuredContent", {}))
    # A refusal is already JSON with an `error`, which is how Hermes knows a failure.
    return json.dumps({"error": text}) if result.get("isError") and not text.startswith('{"error":') else text


def _block_text(block: Json) -> str:
    if block["type"] not in ("image", "audio"):
        return str(block["text"]) if block["type"] == "text" else json.dumps(block)
    cache = getattr(hermes("gateway.platforms.base"), f"cache_{block['type']}_from_bytes")
    return f"MEDIA:{cache(base64.b64decode(block['data']), mimetypes.guess_extension(block['mimeType']) or '.bin')}"
