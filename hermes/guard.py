"""Puts the tool calls and results that a switched-on guard covers before the service.

Hermes runs the tool when a middleware raises, so every failure here becomes a refusal instead.
"""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from .door import Refused
from .host import Json
from .plugin import Plugin
from .profile import Profile


def register(plugin: Plugin) -> None:
    def around(tool_name: str, args: Json, next_call: Callable[[Json], Any], **ids: Any) -> Any:
        guards: list[Json] = []
        try:
            profile = plugin.profile()
            guards = _covering(profile, "calls", tool_name, args)
            # A service that starts now writes the manifest anew.
            if guards and profile.connect():
                guards = _covering(profile, "calls", tool_name, args)
            ruling: Json = {}
            if guards:
                body = {"call": describe(tool_name, args, ids), "guards": [each["guard"] for each in guards]}
                ruling = profile.request("/hermes/calls", body, seconds=max(each["seconds"] for each in guards))
        except Exception as error:
            return _refusal("The call was not run", guards, error)

        if "result" in ruling:
            result = ruling["result"]
        elif "through" in ruling:
            try:
                call = describe(tool_name, ruling.get("args", args), ids)
                result = plugin.runners[ruling["through"]["runner"]](ruling["through"]["input"], call, next_call)
            except Exception as error:
                result = json.dumps({"error": f"The call failed in Sharelet's {ruling['through']['runner']}: {error}"})
        else:
            result = next_call(ruling.get("args", args))

        try:
            # Read again: the call may have switched a guard on.
            guards = _covering(profile, "results", tool_name, args)
            if not guards:
                return result
            is_text = isinstance(result, str)
            body = {
                "call": describe(tool_name, args, ids),
                "guards": [each["guard"] for each in guards],
                "notes": ruling.get("notes", {}),
                "result": result if is_text else json.dumps(result, ensure_ascii=False, default=str),
            }
            changed = profile.request("/hermes/results", body, seconds=max(each["seconds"] for each in guards))
            if "result" not in changed:
                return result
            return changed["result"] if is_text else json.loads(changed["result"])
        except Exception as error:
            return _refusal("The call ran, but its result is withheld", guards, error)

    def describe(tool: str, args: Json, ids: Json) -> Json:
        place = plugin.place(ids.get("session_id") or "", ids.get("task_id") or "")
        return {"tool": tool, "args": args, "place": place}

    plugin.ctx.register_middleware("tool_execution", around)


def _covering(profile: Profile, stage: str, tool: str, args: Json) -> list[Json]:
    return [
        each
        for each in profile.manifest().get(stage, ())
        if _pattern(each["tools"]).fullmatch(tool)
        and ("mentioning" not in each or _mentions(_within(args, each), _pattern(each["mentioning"])))
    ]


def _within(args: Json, coverage: Json) -> object:
    return [args.get(name) for name in coverage["within"]] if "within" in coverage else args


@lru_cache(maxsize=256)
def _pattern(source: str) -> "re.Pattern[str]":
    return re.compile(source, re.IGNORECASE | re.DOTALL)


def _mentions(value: object, pattern: "re.Pattern[str]") -> bool:
    if isinstance(value, dict):
        return any(_mentions(each, pattern) for each in value.values())
    if isinstance(value, list):
        return any(_mentions(each, pattern) for each in value)
    return isinstance(value, str) and pattern.search(value) is not None


def _refusal(outcome: str, guards: list[Json], error: Exception) -> str:
    if isinstance(error, Refused):
        return json.dumps({"error": f"{outcome}. {error}", "code": error.error["code"]})
    names = ", ".join(dict.fromkeys(each.get("name") or each["guard"] for each in guards)) or "its guards"
    return json.dumps({"error": f"{outcome}: Sharelet could not check it ({names}). {error}"})
