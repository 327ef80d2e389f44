"""Which dry run Hermes is working for at the moment, and the means to act inside it."""

import json
import os
import shlex
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any

from ..door import Refused
from ..host import Json
from ..launch import Unavailable
from ..profile import Profile
from ..wrapping import wrap_attribute
from .command import Command, output_of

COPIED_BYTES = 50 * 1024 * 1024

# Hermes may load a copy of the plugin for each profile. They share this, so that nothing is confined twice.
shared: Json = vars(sys).setdefault("_sharelet_dry_runs", {"current": ContextVar("sharelet_dry_run")})
_current: "ContextVar[Confinement | None]" = shared["current"]
_installing = shared.setdefault("installing", threading.RLock())


class Confinement:
    """One piece of Hermes's work, such as a tool call, in the dry run with this `id` of the folder `root`."""

    def __init__(self, profile: Profile, dry_run: Json) -> None:
        self.profile = profile
        self.id: str = dry_run["id"]
        self.root: str = dry_run["root"]
        # Where commands see the folder: the same path, except in a clone or plain copy.
        self.view: str = dry_run["view"]
        # Where relative paths start.
        self.directory = self.root
        self.environment = profile.launcher.environment()
        # What the dry run's shell has started for this work.
        self.commands: list[Command] = []
        # During a write, the `files.Write` that answers Hermes's checks.
        self.write: Any = None
        # Where the work began, while it lasts.
        self.frame: FrameType | None = None
        self._own_folders = [profile.launcher.home.resolve(), Path(tempfile.gettempdir()).resolve()]
        self._stopped: set[str] = set()

    @contextmanager
    def lasting(self, frame: FrameType) -> Iterator[None]:
        token = _current.set(self)
        self.frame = frame
        try:
            yield
        finally:
            # Copies of the context live on, in a gateway even into later turns.
            self.frame = None
            _current.reset(token)
            for target in self._stopped.copy():
                with suppress(Refused, Unavailable):
                    self.profile.door.request(f"/ghost/{self.id}/blocked", {"target": target}, start=False)

    @contextmanager
    def stand_in(self, command: list[str], cwd: str, env: dict[str, str]) -> Iterator[list[str]]:
        """The command line of a process that runs `command` inside. Start it in this block, and nothing else."""
        launcher = self.profile.launcher
        order = {"home": str(launcher.home), "id": self.id, "request": {"command": command, "cwd": cwd, "env": env}}
        plugin = Path(__file__).parent.parent
        main = f"{plugin.name}.dry_run"
        start = f"import runpy, sys; sys.path.append({str(plugin.parent)!r}); runpy.run_module({main!r})"
        with outside():
            # No command inside can reach this folder, and so change the order.
            with tempfile.NamedTemporaryFile("w", prefix="command-", dir=launcher.state_dir, delete=False) as file:
                json.dump(order, file)
            try:
                yield [sys.executable, "-I", "-S", "-c", start, file.name]
            except BaseException:
                Path(file.name).unlink(missing_ok=True)
                raise

    def ask(self, script: str, cwd: str = "/") -> bytes:
        """What a script of the plugin's own prints inside. Raises with its complaint if it fails."""
        request = {"command": ["bash", "-c", script], "cwd": cwd, "env": self.environment, "keepWarm": True}
        return output_of(self.profile.door, self.id, request)

    @contextmanager
    def copy_of(self, path: str) -> Iterator[Path]:
        """The dry run's file, under the same name in a temporary folder of the host. Raises if it cannot be read."""
        file = shlex.quote(path)
        missing = f"echo {file} is not a file in the dry run. >&2; exit 1"
        data = self.ask(f"[ -f {file} ] || {{ {missing}; }}; head -c {COPIED_BYTES + 1} {file}")
        if len(data) > COPIED_BYTES:
            raise OSError(f"{path} is larger than {COPIED_BYTES >> 20} MB.")
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(path).name).resolve()
            copy.write_bytes(data)
            yield copy

    def absolute(self, path: str) -> str:
        return os.path.join(self.directory, os.path.expanduser(path))

    def real(self, path: str) -> str:
        return self.root + path.removeprefix(self.view) if f"{path}/".startswith(f"{self.view}/") else path

    def holds(self, path: str) -> bool:
        """Whether this is in the real folder, and not among Hermes's own files there."""
        found = Path(os.path.realpath(path))
        is_own = any(each.is_relative_to(self.root) and found.is_relative_to(each) for each in self._own_folders)
        return found.is_relative_to(self.root) and not is_own

    def pass_to(self, thread: threading.Thread) -> None:
        """A thread begins with an empty context, which says nothing of whom it works for."""
        vars(thread)["_sharelet_confinement"] = self

    def stop(self, target: str) -> None:
        self._stopped.add(target)
        raise PermissionError(f"Sharelet stopped {target}, which would have been outside the dry run.")


def current() -> Confinement | None:
    confinement = _current.get(None)
    return confinement if confinement and confinement.frame else None


def of_this_thread() -> Confinement | None:
    """Also that of the work which started this thread. A pool's thread may serve others, so use it only to refuse."""
    confinement = _current.get(getattr(threading.current_thread(), "_sharelet_confinement", None))
    return confinement if confinement and confinement.frame else None


@contextmanager
def outside() -> Iterator[None]:
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Unlike `Wrapping`, this raises if the function is missing, and wraps it once however often it is asked."""
    with _installing:
        if not getattr(getattr(owner, name), "_knows_dry_runs", False):
            vars(wrap_attribute(owner, name, around))["_knows_dry_runs"] = True


def wrap_confined(owner: Any, name: str, inside: Callable[..., Any]) -> None:
    """Like `wrap`, but only for calls under a confinement, which `inside` gets first."""

    def around(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        confinement = current()
        return inside(confinement, original, *args, **kwargs) if confinement else original(*args, **kwargs)

    wrap(owner, name, around)
