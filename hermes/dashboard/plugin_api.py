"""Hermes Desktop's way to the service's agent door, and to hand in a secret. No route gives a value out."""

import importlib
import importlib.util
import json
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

# Longer than the service waits for a confirmation in the browser.
SECONDS = 150
# A value of 64 KiB, with every character escaped.
SECRET_BODY_BYTES = 400_000

fastapi: Any = importlib.import_module("fastapi")
router = fastapi.APIRouter()


def _load_package() -> Any:
    """Hermes loads this file by its path, outside the plugin's package."""
    spec = importlib.util.spec_from_file_location("sharelet_dashboard", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


package = _load_package()
plugin = package.Plugin(None)


def _for_profile(profile: str | None, work: Callable[[], Any]) -> Any:
    # Later versions of Hermes choose the profile for a plugin's routes. 0.19 leaves it to the plugin.
    scope = getattr(sys.modules.get("hermes_cli.web_server"), "_config_profile_scope", None)
    with scope(profile) if scope else nullcontext():
        try:
            if not plugin.profile().launcher.has_plugin() or not plugin.is_enabled():
                raise package.launch.Unavailable("Sharelet is not installed and enabled in this profile.")
            return work()
        except package.door.Refused as refusal:
            error = refusal.error
        except package.secret_entry.NotSaved as problem:
            error = {"code": "invalid_request", "message": str(problem)}
        except package.launch.Unavailable as problem:
            error = {"code": "service_unavailable", "message": str(problem)}
    # With status 200, since the app passes on no body with any other.
    return {"error": error}


async def forward(path: str, request: Any) -> Any:
    query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "profile"])
    try:
        body = await request.json() if await request.body() else None
    except ValueError as error:
        raise fastapi.HTTPException(400, "The body is not JSON.") from error

    def ask() -> Any:
        door = plugin.profile().door
        # A pane that keeps asking must not undo the owner's "sharelet stop".
        start = request.method != "GET" or not door.has_connected
        return door.request(f"/{quote(path)}?{query}", body, method=request.method, seconds=SECONDS, start=start)

    return await _answer(request, ask)


async def save_secret(request: Any) -> Any:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > SECRET_BODY_BYTES:
            return {"error": {"code": "too_large", "message": "The value is longer than 64 KiB."}}
    return await _answer(request, lambda: package.secret_entry.save(plugin, json.loads(body)))


async def _answer(request: Any, work: Callable[[], Any]) -> Any:
    in_thread = importlib.import_module("fastapi.concurrency").run_in_threadpool
    return await in_thread(_for_profile, request.query_params.get("profile"), work)


save_secret.__annotations__["request"] = fastapi.Request
router.add_api_route("/secrets", save_secret, methods=["POST"])
forward.__annotations__["request"] = fastapi.Request
router.add_api_route("/agent/{path:path}", forward, methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
