"""A terminal backend of Hermes's that runs inside a dry run. Hermes's file tools work through it too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..door import Door
from ..host import Json, hermes
from .command import PipedCommand
from .confinement import Confinement, current

if TYPE_CHECKING:
    Backend = Any
else:
    Backend = hermes("tools.environments.base").BaseEnvironment

TIMEOUT_SECONDS = 180

terminal = hermes("tools.terminal_tool")
files = hermes("tools.file_tools")


@dataclass
class Seen:
    """How much the agent knows of the version of a file that has this checksum."""

    checksum: str
    is_whole: bool = False
    lines: int = 0


class DryRunShell(Backend):  # type: ignore[misc]
    """One task's shell. It is made, and used, under a confinement to its dry run."""

    def __init__(self, door: Door, task: str, dry_run: str, root: str) -> None:
        self._door, self.task, self._dry_run = door, task, dry_run
        # A process that serves several profiles keeps the tasks of all but its own under longer names.
        self._key: str = getattr(terminal, "_qualify_task_key", str)(task)
        self.seen: dict[str, Seen] = {}
        self._seating = threading.Lock()
        self._calls = 0
        self._overrides: Json | None = None
        super().__init__(cwd=root, timeout=TIMEOUT_SECONDS)
        self.init_session()

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Meanwhile this is the task's backend. Raises, before any tool has run, if Hermes does not take it."""
        with self._seating:
            if self._calls == 0:
                self._overrides = terminal._task_env_overrides.get(self._key)
            self._calls += 1
        try:
            self._seat()
            is_found = terminal._resolve_container_task_id(self.task) == self._key
            if not is_found or files._get_file_ops(self.task).env is not self:
                raise RuntimeError("This version of Hermes does not let its tools be confined.")
            yield
        finally:
            with self._seating:
                self._calls -= 1
                if self._calls == 0:
                    self._leave()

    def cleanup(self) -> None:
        """Hermes drops a backend that it thinks idle, and would then start a local one for a call under way."""
        self._seat()

    def _seat(self) -> None:
        with self._seating, terminal._env_lock:
            if self._calls > 0:
                # An `env_type` makes Hermes look under the task's own id, and not use the backend that all share.
                terminal._task_env_overrides[self._key] = {**(self._overrides or {}), "env_type": "local"}
                terminal._active_environments[self._key] = self
                terminal._last_activity.pop(self._key, None)
        files.clear_file_ops_cache(self._key)

    def _leave(self) -> None:
        with terminal._env_lock:
            terminal._active_environments.pop(self._key, None)
            terminal._task_env_overrides.pop(self._key, None)
            if self._overrides is not None:
                terminal._task_env_overrides[self._key] = self._overrides
        files.clear_file_ops_cache(self._key)

    def __del__(self) -> None:
        """Nothing to end: the dry run belongs to the service."""

    def _run_bash(
        self, script: str, *, login: bool = False, stdin_data: str | None = None, **_: object
    ) -> PipedCommand:
        confinement = _confinement()
        request = {"command": ["bash", "-lc" if login else "-c", script], "env": confinement.environment}
        command = PipedCommand(self._door, self._dry_run, {**request, "keepWarm": True}, stdin_data)
        confinement.commands.append(command)
        return command

    def _prepare_command(self, command: str) -> tuple[str, None]:
        """The owner's password for running as root never enters a dry run."""
        return command, None

    def _update_cwd(self, result: Json) -> None:
        super()._update_cwd(result)
        self.cwd: str = _confinement().real(self.cwd)
        if "cwd" in result:
            result["cwd"] = self.cwd


def _confinement() -> Confinement:
    if confinement := current():
        return confinement
    raise RuntimeError("The dry run's shell was used outside its call.")
