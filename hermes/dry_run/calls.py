"""Runs one of Hermes's own tools, with all its checks, inside a dry run."""

import json
import os
import shlex
import threading
from functools import lru_cache
from typing import Any

from ..host import Json, hermes
from ..profile import Profile
from . import files
from .background import confine_background, dry_run_of
from .confinement import Confinement, outside
from .files import NextCall
from .interception import confined
from .shell import DryRunShell, terminal

_shell_for = lru_cache(maxsize=64)(DryRunShell)
_finding = threading.Lock()


def run_inside(profile: Profile, dry_run: Json, call: Json, next_call: NextCall) -> Any:
    """The service says what the tool `uses`."""
    args, uses = call["args"], dry_run["uses"]
    if uses == "own-process" and dry_run_of(str(args.get("session_id"))) != dry_run["id"]:
        return _error("That process was not started in this dry run, so it can only be read.")
    if uses == "subagents" and _gives_worktrees():
        return _error(
            "No subagent starts in a dry run while delegation.worktree_isolation is on: it changes real files."
        )
    if uses in ("own-process", "subagents"):
        return next_call(args)

    confinement = Confinement(profile, dry_run)
    if call["tool"] == "read_file" and files.is_saved_result(confinement, str(args.get("path"))):
        with outside():
            return next_call(args)
    result = confined(
        confinement, lambda: _in_shell(confinement, call, next_call) if uses == "shell" else next_call(args)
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


def _gives_worktrees() -> bool:
    config = hermes("hermes_cli.config")
    return bool(config.cfg_get(config.load_config(), "delegation", "worktree_isolation"))


def _error(message: str) -> str:
    return json.dumps({"error": message})
