"""A terminal backend of Hermes's that runs inside a dry run. Hermes's file tools work through it too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..door import Door
from ..host import Json, hermes
from .command import PipedCommand

if TYPE_CHECKING:
    Backend = Any
else:
    Backend = hermes("tools.environments.base").BaseEnvironment

TIMEOUT_SECONDS = 180

terminal = hermes("tools.terminal_tool")
files = hermes("tools.file_tools")


class DryRunShell(Backend):  # type: ignore[misc]
    """`root` is the real folder, and `view` is where commands see it: the same path, except in a clone or plain copy."""

    def __init__(self, door: Door, task: str, dry_run: str, root: str, view: str) -> None:
        self._door, self._task, self._dry_run, self.root, self._view = door, task, dry_run, root, view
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
                self._overrides = terminal._task_env_overrides.get(self._task)
            self._calls += 1
        try:
            self._seat()
            if (
                files._get_file_ops(self._task).env is not self
                or terminal._resolve_container_task_id(self._task) != self._task
            ):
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
                terminal._task_env_overrides[self._task] = {**(self._overrides or {}), "env_type": "local"}
                terminal._active_environments[self._task] = self
                terminal._last_activity.pop(self._task, None)
        files.clear_file_ops_cache(self._task)

    def _leave(self) -> None:
        with terminal._env_lock:
            terminal._active_environments.pop(self._task, None)
            terminal._task_env_overrides.pop(self._task, None)
            if self._overrides is not None:
                terminal._task_env_overrides[self._task] = self._overrides
        files.clear_file_ops_cache(self._task)

    def __del__(self) -> None:
        """Nothing to end: the dry run belongs to the service."""

    def _run_bash(
        self, script: str, *, login: bool = False, stdin_data: str | None = None, **_: object
    ) -> PipedCommand:
        request = {
            "command": ["bash", "-lc" if login else "-c", script],
            "env": hermes("tools.environments.local").hermes_subprocess_env(inherit_credentials=False),
            "keepWarm": True,
        }
        return PipedCommand(self._door, self._dry_run, request, stdin_data)

    def _prepare_command(self, command: str) -> tuple[str, None]:
        """The owner's password for running as root never enters a dry run."""
        return command, None

    def _update_cwd(self, result: Json) -> None:
        super()._update_cwd(result)
        self.cwd: str = self.real(self.cwd)

    def real(self, path: str) -> str:
        return self.root + path.removeprefix(self._view) if f"{path}/".startswith(f"{self._view}/") else path
