"""Runs one of Hermes's own tools, with all its checks, inside a dry run."""

import json
import os
import shlex
import threading
from functools import lru_cache
from typing import Any

from ..host import Json
from ..profile import Profile
from . import files
from .background import confine_background
from .confinement import Confinement, outside
from .files import NextCall
from .interception import confined
from .shell import DryRunShell, terminal

_shell_for = lru_cache(maxsize=64)(DryRunShell)
_finding = threading.Lock()


def run_inside(profile: Profile, dry_run: Json, call: Json, next_call: NextCall) -> Any:
    args = call["args"]
    confinement = Confinement(profile, dry_run)
    if call["tool"] == "read_file" and files.is_saved_result(confinement, str(args.get("path"))):
        with outside():
            return next_call(args)
    result = confined(
        confinement, lambda: _in_shell(confinement, call, next_call) if dry_run["usesShell"] else next_call(args)
    )
    # A clone lies in Sharelet's data folder, which the agent may not name.
    return result.replace(confinement.view, confinement.root) if isinstance(result, str) else result


def _in_shell(confinement: Confinement, call: Json, next_call: NextCall) -> Any:
    tool, args, place = call["tool"], call["args"], call["place"]
    confine_background()
    with _finding:
        shell = _shell_for(confinement.profile.door, place["task"], confinement.id, confinement.root)
    shell.cwd = confinement.directory = _nearest_folder(confinement, place["directory"])
    if shell.cwd != place["directory"]:
        for key in {place["task"], place["chat"] or place["task"]}:
            terminal.record_session_cwd(key, shell.cwd)
    with shell.serving():
        if tool == "read_file":
            result = files.read(confinement, shell, args, next_call)
        elif tool in ("write_file", "patch"):
            result = files.Write(confinement, shell).run(args, next_call)
        else:
            result = next_call(args)
    # The file tools would take the silence of a command that was not run for an empty or a missing file.
    failure = next((command.failure for command in confinement.commands if command.failure), None)
    return _error(f"The dry run did not finish this call. {failure}") if failure and tool != "terminal" else result


def _nearest_folder(confinement: Confinement, directory: str) -> str:
    """The conversation's folder may have gone with a discard, and Hermes would then fail every command."""
    if directory == confinement.root:
        return directory
    climb = f'd={shlex.quote(directory)}; until cd "$d" 2>/dev/null; do d=$(dirname "$d"); done; pwd -P'
    return confinement.real(os.fsdecode(confinement.ask(climb)).removesuffix("\n"))


def _error(message: str) -> str:
    return json.dumps({"error": message})
