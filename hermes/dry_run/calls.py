"""Runs one of Hermes's own tools, with all its checks, on a dry run's shell.

A few of them also look at the real disk by themselves. Each such place is answered here.
"""

import base64
import json
import os
import shlex
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..host import Json, hermes
from ..profile import Profile
from .shell import DryRunShell, files, terminal

NextCall = Callable[[Json], Any]

_shell_for = lru_cache(maxsize=64)(DryRunShell)
_finding = threading.Lock()
# By Hermes's id of a background process, the dry run that it is in.
_processes: dict[str, str] = {}


def run_inside(profile: Profile, dry_run: Json, call: Json, next_call: NextCall) -> Any:
    tool, args, task = call["tool"], call["args"], call["place"]["task"]
    if dry_run.get("ownProcessOnly"):
        if _processes.get(str(args.get("session_id"))) != dry_run["id"]:
            return _error("That process was not started in this dry run, so it can only be read.")
        return next_call(args)

    with _finding:
        shell = _shell_for(profile.door, task, dry_run["id"], dry_run["root"], dry_run["view"])
    directory = call["place"]["directory"]
    shell.cwd = _nearest_folder(shell, directory)
    if shell.cwd != directory:
        for key in {task, call["place"]["chat"] or task}:
            terminal.record_session_cwd(key, shell.cwd)
    with shell.serving():
        if tool == "terminal" and args.get("background"):
            result = _in_background(profile, dry_run["id"], shell, args, next_call)
        elif tool == "read_file":
            result = _read(shell, task, args, next_call)
        elif tool in ("write_file", "patch") and args.get("path"):
            result = _write(shell, args, next_call)
        else:
            result = next_call(args)
    # A clone lies in Sharelet's data folder, which the agent may not name.
    return result.replace(dry_run["view"], dry_run["root"]) if isinstance(result, str) else result


def _nearest_folder(shell: DryRunShell, directory: str) -> str:
    """The conversation's folder may have gone with a discard, and Hermes would then fail every command."""
    if directory == shell.root:
        return directory
    climb = f'd={shlex.quote(directory)}; until cd "$d" 2>/dev/null; do d=$(dirname "$d"); done'
    shell.execute(climb, cwd="/")
    return shell.cwd


def _read(shell: DryRunShell, task: str, args: Json, next_call: NextCall) -> Any:
    path = str(args.get("path", ""))
    if hermes("tools.read_extract").is_extractable_document(path):
        # Hermes opens a notebook or an office file itself.
        found = shell.execute(f"base64 < {shlex.quote(os.path.expanduser(path))}")
        if found["returncode"] != 0:
            return _error(found["output"].strip())
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(path).name)
            copy.write_bytes(base64.b64decode(found["output"]))
            hermes("tools.read_extract").extract_document_text(str(copy))
            return next_call({**args, "path": str(copy)})
    # Hermes answers "unchanged" if the real file's time is the same as at the last read.
    forget = getattr(files, "reset_file_dedup", None) or hermes("tools.file_tools_read_tracking").reset_file_dedup
    forget(task)
    try:
        return next_call(args)
    finally:
        forget(task)


def _write(shell: DryRunShell, args: Json, next_call: NextCall) -> Any:
    """Hermes follows the real folder's symlinks, which need not be the dry run's."""
    path = os.path.join(shell.cwd, os.path.expanduser(args["path"]))
    found = shell.execute(f"realpath -m -- {shlex.quote(path)}")
    # macOS's realpath has no -m.
    target = shell.real(found["output"].removesuffix("\n")) if found["returncode"] == 0 else os.path.realpath(path)
    if target == os.path.realpath(path):
        return next_call(args)
    if target != os.path.realpath(target):
        return _error(f"{args['path']} passes a symlink that the dry run has replaced. Change it with the terminal.")
    return next_call({**args, "path": target})


def _in_background(profile: Profile, dry_run: str, shell: DryRunShell, args: Json, next_call: NextCall) -> Any:
    """Hermes starts these on the host whatever the backend, so it gets a stand-in, and checks the real command here."""
    command = args["command"]
    approval = terminal._check_all_guards(command, "local")
    if not approval["approved"]:
        reason = approval.get("message") or approval.get("description")
        return json.dumps({"output": "", "exit_code": -1, "error": reason, "status": approval.get("status", "blocked")})

    cwd = os.path.join(shell.cwd, os.path.expanduser(args.get("workdir") or "."))
    order = {"home": str(profile.launcher.home), "id": dry_run, "script": command, "cwd": cwd}
    with tempfile.NamedTemporaryFile("w", suffix=".json", delete=False) as file:
        json.dump(order, file)
    plugin = Path(__file__).parent.parent
    stand_in = shlex.join([sys.executable, "-m", f"{plugin.name}.dry_run", file.name])
    result = next_call({**args, "command": f"cd {shlex.quote(str(plugin.parent))} && exec {stand_in}"})

    process = hermes("tools.process_registry").process_registry.get(json.loads(result).get("session_id", ""))
    if process:
        process.command = command
        _processes[process.id] = dry_run
    else:
        Path(file.name).unlink(missing_ok=True)
    return result


def _error(message: str) -> str:
    return json.dumps({"error": message})
