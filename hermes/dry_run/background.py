"""Hermes keeps its background processes on the host whatever the backend, so it is given stand-ins to keep."""

import shlex
import subprocess
import threading
from collections.abc import Callable
from typing import Any

from ..host import hermes
from .confinement import Confinement, outside, wrap_confined

# What Hermes sets for its own, so that output comes at once and no pager waits for a key.
VARIABLES = {"PYTHONUNBUFFERED": "1", "PAGER": "cat", "GIT_PAGER": "cat"}


def confine_background() -> None:
    """Raises if the place where Hermes starts them is not there."""
    registry = hermes("tools.process_registry").process_registry
    if not hasattr(registry, "spawn_local"):
        raise RuntimeError("This version of Hermes does not let its background commands be confined.")
    wrap_confined(registry, "spawn_local", _spawn)
    if hasattr(registry, "adopt_local"):
        wrap_confined(registry, "adopt_local", _adopt)


def _spawn(
    confinement: Confinement, original: Callable[..., Any], command: str, cwd: str | None = None, *args: Any, **kw: Any
) -> Any:
    # Hermes would swap a folder that exists only inside for its parent.
    cwd = confinement.absolute(cwd or ".")
    with confinement.stand_in(["bash", "-lc", command], cwd, {**VARIABLES, **confinement.environment}) as stand_in:
        session = original(f"exec {shlex.join(stand_in)}", "/", *args, **kw)
    session.command, session.cwd, session.confinement = command, cwd, confinement.id
    return session


def _adopt(confinement: Confinement, original: Callable[..., Any], command: Any, /, **kwargs: Any) -> Any:
    """A running command moves to the background. Hermes kills those by process id, so it gets one to kill."""
    with outside():
        if not hasattr(command, "pid"):
            stand_in = subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True)
            command.pid = stand_in.pid
            for first, second in ((command, stand_in), (stand_in, command)):
                threading.Thread(target=_end_after, args=(first, second), name="sharelet-command", daemon=True).start()
        command.confinement = confinement.id
        return original(command, **kwargs)


def _end_after(first: Any, second: Any) -> None:
    first.wait()
    second.kill()
