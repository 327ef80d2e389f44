"""Hermes Desktop's way to the service's agent door. The agent can reach these routes too, so they open no more."""

import importlib
import importlib.util
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

# Longer than the service waits for a confirmation in the browser.
SECONDS = 150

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


def _ask(method: str, path: str, body: Any, profile: str | None) -> Any:
    # Later versions of Hermes choose the profile for a plugin's routes. 0.19 leaves it to the plugin.
    scope = getattr(sys.modules.get("hermes_cli.web_server"), "_config_profile_scope", None)
    with scope(profile) if scope else nullcontext():
        try:
            door = plugin.profile().door
            # A pane that keeps asking must not undo the owner's "sharelet stop".
            start = method != "GET" or not door.has_connected
            return door.request(path, body, method=method, seconds=SECONDS, start=start)
        except package.door.Refused as refusal:
            error = refusal.error
        except package.launch.Unavailable as problem:
            error = {"code": "service_unavailable", "message": str(problem)}
    # With status 200, since the app passes on no body with any other.
    return {"error": error}


async def forward(path: str, request: Any) -> Any:
    query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "profile"])
    body = await request.json() if await request.body() else None
    in_thread = importlib.import_module("fastapi.concurrency").run_in_threadpool
    return await in_thread(_ask, request.method, f"/{quote(path)}?{query}", body, request.query_params.get("profile"))


forward.__annotations__["request"] = fastapi.Request
router.add_api_route("/agent/{path:path}", forward, methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
