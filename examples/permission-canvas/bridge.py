"""Plays one step through the installed Permission Canvas plugin: JSON in, masked screenshot and receipt out."""

import base64
import contextlib
import hashlib
import io
import json
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from PIL import Image
from workspace import APP, CONTROLS, PID, WINDOW, WINDOW_ID, Workspace

PACKAGE = "permission_canvas"
LEVELS = {"allowed": "green", "read-only": "blue", "needs approval": "yellow", "hidden": "black"}


def guard(folder: Path, workspace: Workspace) -> Any:
    """The plugin's own backend, put in front of the workspace. Nothing here can grant an approval."""
    # An empty package over the folder skips its __init__.py, which is there to register with Hermes.
    spec = ModuleSpec(PACKAGE, None)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[PACKAGE] = module_from_spec(spec)
    backend, policy, approval = (import_module(f"{PACKAGE}.{name}") for name in ("backend", "policy", "approval"))
    place = {"app": APP, "pid": PID, "window_id": WINDOW_ID}
    rules = [{"id": name, "label": it.label, "level": LEVELS[it.permission], **place} for name, it in CONTROLS.items()]
    settings = {"default_level": "yellow", "require_target": True, "target_window": WINDOW, "rules": rules}
    fixed = policy.Policy.from_dict(settings)
    return backend.PermissionCanvasBackend(workspace, lambda: fixed, approval.ApprovalStore())


def attempt(backend: Any, step: dict[str, str]) -> str:
    """The plugin's decision, in its own code where it gives one."""
    match step["action"]:
        case "type":
            result = backend.set_value(step["text"], element=CONTROLS[step["control"]].number)
        case "click":
            result = backend.click(element=CONTROLS[step["control"]].number)
        case "copy":
            result = backend.key("ctrl+c")
        case _:
            return "observed"
    return "allowed" if result.ok else result.code or "refused"


def refuse_leaks(view: Any, workspace: Workspace) -> None:
    """A second look before anything goes to a stranger. It masks nothing itself."""
    hidden = CONTROLS["code"]
    patch = Image.open(io.BytesIO(base64.b64decode(view.png_b64))).crop(hidden.corners)
    is_one_colour = patch.getcolors(1) is not None
    is_listed = any(element.label == hidden.label for element in view.elements)
    if is_listed or not is_one_colour or workspace.values["code"] in repr(view):
        sys.exit("The plugin left the hidden control in view, so nothing is shown.")


def identity_of(folder: Path) -> dict[str, str]:
    manifest = folder / "plugin.yaml"
    digest = hashlib.sha256()
    for file in [manifest, *sorted(folder.glob("*.py"))]:
        digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    version = import_module("yaml").safe_load(manifest.read_bytes())["version"]
    return {"plugin_version": str(version), "plugin_fingerprint": digest.hexdigest()}


def play(folder: Path, step: dict[str, str]) -> dict[str, Any]:
    if not (folder / "plugin.yaml").is_file():
        sys.exit(f"{folder} holds no plugin.yaml. Give the folder in which the plugin is installed.")
    workspace = Workspace()
    backend = guard(folder, workspace)
    backend.start()
    try:
        # Elements are numbered by the last capture, so an agent always looks before it acts.
        backend.capture(pid=PID, window_id=WINDOW_ID)
        decision = attempt(backend, step)
        view = backend.capture(pid=PID, window_id=WINDOW_ID)
    finally:
        backend.stop()
    refuse_leaks(view, workspace)
    receipt = {
        "decision": decision,
        "reached_the_app": workspace.was_reached,
        "note": workspace.values["note"],
        "budget": workspace.values["budget"],
        "controls_in_view": [element.label for element in view.elements],
    }
    return {"screenshot": view.png_b64, "receipt": receipt | identity_of(folder)}


if __name__ == "__main__":
    # Standard output is for the outcome alone, whatever the plugin prints.
    with contextlib.redirect_stdout(sys.stderr):
        outcome = play(Path(sys.argv[1]), json.load(sys.stdin.buffer))
    json.dump(outcome, sys.stdout)
