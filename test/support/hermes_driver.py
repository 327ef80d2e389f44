"""Real Hermes with its plugins and MCP servers loaded, driven by lines of JSON in place of a model."""

import json
import os
import sys
import threading
import traceback
import uuid
from importlib import import_module
from importlib.util import find_spec

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

import model_tools
from hermes_cli import plugins
from hermes_cli.config import load_config

if load_config().get("mcp_servers"):
    import_module(
        "tools.mcp_tool_discovery" if find_spec("tools.mcp_tool_discovery") else "tools.mcp_tool"
    ).discover_mcp_tools()

writing = threading.Lock()


def call(tool, args, ids):
    usual = {"task_id": "default", "session_id": "driven", "tool_call_id": uuid.uuid4().hex}
    return model_tools.handle_function_call(tool, args, **{**usual, **ids})


def slash(line):
    name, _, text = line.removeprefix("/").partition(" ")
    return plugins.resolve_plugin_command_result(plugins.get_plugin_command_handler(name)(text))


def python(code):
    names = {}
    exec(code, names)
    return names.get("value")


def answer(request):
    try:
        outcome = {"value": globals()[request["action"]](**request["input"])}
    except Exception:
        outcome = {"error": traceback.format_exc()}
    with writing:
        print(json.dumps({"id": request["id"], **outcome}), file=answers, flush=True)


for line in sys.stdin:
    threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()
os._exit(0)
