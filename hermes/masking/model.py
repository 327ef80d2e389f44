"""The last gate: no request leaves for a model before its texts are masked.

Hermes's middleware sees the conversation's own requests, whatever carries them. Titles, summaries and other side
requests pass it by, so the libraries that send them are gated too.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from ..host import Json
from ..plugin import Plugin
from .texts import changes_to, is_on

# Where chat completions, Responses, Anthropic's messages, Bedrock and Gemini keep what the model reads.
CONVERSATION = {"messages", "input", "prompt", "contents", "request"}
READ_BY_MODEL = CONVERSATION | {"system", "instructions", "systemInstruction", "tools", "toolConfig"}
# Providers match these exactly, or they hold encoded bytes, in which a chance match would break the request.
OPAQUE = re.compile(r"role|type|name|data|(\w+_)?id|\w+Id|encrypted_content|thought_?[sS]ignature")
INLINE_FILE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]*")


def register(plugin: Plugin) -> None:
    def around_model(request: Json, next_call: Callable[[Json], Any], **ids: Any) -> Any:
        try:
            if is_on(plugin.profile()):
                # In place, since Hermes writes this very object to a file when a request fails.
                request.update(masked_parts(plugin, request, ids.get("session_id") or "", ids.get("task_id") or ""))
        except Exception as error:
            # Hermes would send the request if this raised. It loses its texts, and the gate below says why.
            notice = str(error)
            request.update(_rewritten(request, lambda _: notice))
        return next_call(request)

    def around_http(build: Callable[..., Any], client: Any, method: str, *args: Any, **named: Any) -> Any:
        if str(method).upper() == "POST" and is_on(plugin.profile()):
            body = named.get("json") or _json_in(named.get("content"))
            if isinstance(body, dict) and _is_for_a_model(body) and (changed := masked_parts(plugin, body)):
                named.update(content=None, json={**body, **changed})
        return build(client, method, *args, **named)

    def around_aws(call: Callable[..., Any], client: Any, operation: str, parameters: Json) -> Any:
        if operation.startswith("Converse") and is_on(plugin.profile()):
            parameters = {**parameters, **masked_parts(plugin, parameters)}
        return call(client, operation, parameters)

    plugin.ctx.register_middleware("llm_execution", around_model)
    for library in ("httpx", "httpx2"):
        # Before a client signs the request, and the same for those that wait and those that do not.
        plugin.wrapping.wrap(f"{library}._client", "BaseClient.build_request", around_http)
    plugin.wrapping.wrap("botocore.client", "BaseClient._make_api_call", around_aws)


def masked_parts(plugin: Plugin, request: Json, session: str = "", task: str = "") -> Json:
    """The parts of the request that have changed."""
    found: list[str] = []
    _rewritten(request, lambda text: found.append(text) or text)  # type: ignore[func-returns-value]
    changes = changes_to(plugin.profile(), found, plugin.place(session, task))
    return _rewritten(request, lambda text: changes.get(text, text)) if changes else {}


def _json_in(content: object) -> object:
    try:
        return json.loads(content) if isinstance(content, (bytes, str)) else None
    except ValueError:
        return None


def _is_for_a_model(body: Json) -> bool:
    return "messages" in body or "contents" in body or ("model" in body and not CONVERSATION.isdisjoint(body))


def _rewritten(request: Json, rewrite: Callable[[str], str]) -> Json:
    """Copies of the parts that a model reads. The rest may hold the provider's own key."""

    def walk(value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            return value if OPAQUE.fullmatch(key) or INLINE_FILE.fullmatch(value) else rewrite(value)
        if isinstance(value, (list, tuple)):
            return [walk(each) for each in value]
        # A model's signed thinking is its own words, and is refused once altered.
        if isinstance(value, dict) and not isinstance(value.get("signature"), str):
            return {name: walk(each, str(name)) for name, each in value.items()}
        return value

    return {key: walk(value) for key, value in request.items() if key in READ_BY_MODEL}
