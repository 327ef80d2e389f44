"""Under a confinement, every process that Hermes starts runs inside the dry run, or does not start.

This rests on Python alone, so it holds for ways to start a command that a later Hermes may add.
`subprocess` is led to a stand-in, and an audit hook stops the rest, and Hermes's own writes to the real folder.
"""

import inspect
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from .confinement import Confinement, of_this_thread, shared, wrap, wrap_confined

Result = TypeVar("Result")

# Code that the owner set up, by the start of `module.function`. It stays outside, where its programs are.
OWNERS_CODE = (
    "tools.approval",
    "tools.tirith_security.",
    "tools.lazy_deps.",
    "pm.",
    "agent.shell_hooks.",
    "hermes_cli.plugins.invoke_hook",
    "hermes_cli.plugins_dispatch.",
)
PROCESS_EVENTS = {
    "subprocess.Popen",
    "_posixsubprocess.fork_exec",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.system",
}
# Which of each event's arguments are paths that it changes.
FILE_EVENTS = {
    "open": (0,),
    "os.chmod": (0,),
    "os.link": (1,),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
}
PROBE_EVENT = "sharelet.probe"
EVENTS = {*PROCESS_EVENTS, *FILE_EVENTS, PROBE_EVENT}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def confined(confinement: Confinement, work: Callable[[], Result]) -> Result:
    """Raises, before any work, if Python does not let it be watched."""
    with shared["installing"]:
        if "is_audited" not in shared:
            sys.addaudithook(_audit)
            # Another hook can veto this one without a word.
            sys.audit(PROBE_EVENT)
        if "is_audited" not in shared:
            raise RuntimeError("This Python does not let Hermes's processes be confined.")
    wrap_confined(subprocess.Popen, "__init__", _start_inside)
    wrap(threading.Thread, "start", _start_thread)
    with confinement.lasting(sys._getframe()):
        return work()


def _start_inside(confinement: Confinement, original: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
    if _is_owners(confinement):
        return original(*args, **kwargs)
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    process, words = given.pop("self"), given.pop("args")
    command = [os.fsdecode(word) for word in ([words] if isinstance(words, (str, bytes, os.PathLike)) else words)]
    if given.pop("shell", False):
        command = ["/bin/sh", "-c", *command]
    command[0] = os.fsdecode(given.pop("executable", None) or command[0])
    cwd = os.path.abspath(os.fsdecode(given.pop("cwd", None) or "."))
    added = {name: value for name, value in (given.pop("env", None) or {}).items() if os.getenv(name) is None}
    # The stand-in reads all of its input, which must not be the owner's keyboard.
    if given.get("stdin") is None:
        given["stdin"] = subprocess.DEVNULL
    with confinement.stand_in(command, cwd, {**added, **confinement.environment}) as stand_in:
        original(process, stand_in, cwd="/", **given)
    process.confinement = confinement.id


def _start_thread(original: Callable[[threading.Thread], None], thread: threading.Thread) -> None:
    confinement = of_this_thread()
    if confinement and not _is_owners(confinement):
        confinement.pass_to(thread)
    original(thread)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event not in EVENTS or (event == "open" and not args[2] & WRITING):
        return
    shared["is_audited"] = True
    confinement = of_this_thread()
    if not confinement or _is_owners(confinement):
        return
    if event in PROCESS_EVENTS:
        confinement.stop(f"a process that Hermes started with {event}")
    else:
        # Most of these events end with the descriptor of the folder where a relative path starts.
        has_folder = event not in ("open", "os.truncate") and args[-1] not in (None, -1)
        for path in (os.fsdecode(args[index]) for index in FILE_EVENTS[event] if not isinstance(args[index], int)):
            if (os.path.isabs(path) or not has_folder) and "__pycache__" not in path and confinement.holds(path):
                confinement.stop(f"Hermes's own write to {path}")


def _is_owners(confinement: Confinement) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame is not confinement.frame:
        if f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}".startswith(OWNERS_CODE):
            return True
        frame = frame.f_back
    return False
