"""One Hermes profile's tie to its service."""

import contextvars
import json
import logging
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .door import ANSWER_SECONDS, Door, Refused
from .host import Json
from .launch import Launcher, Unavailable

Job = Callable[[Any], Any]

RECONNECT_SECONDS = 1
log = logging.getLogger(__name__)


class Profile:
    def __init__(
        self,
        home: Path,
        jobs: Mapping[str, Job],
        on_manifest: Callable[[Json], None],
        while_attached: "Sequence[Callable[[Profile], None]]",
    ) -> None:
        self.launcher = Launcher(home)
        self.door = Door(self.launcher)
        # How often this process has attached. The service forgets it in between.
        self.attachments = 0
        self._while_attached = while_attached
        self._jobs = jobs
        self._on_manifest = on_manifest
        self._manifest_file = str(self.launcher.state_dir / "hermes.json")
        self._manifest: tuple[object, Json] = (None, {})
        self._attaching = threading.Lock()
        self._attached = threading.Event()
        self._ended = threading.Event()

    def manifest(self) -> Json:
        """The service's tools, commands and switched-on guards. It is a file, so it holds while the service is down."""
        try:
            status = os.stat(self._manifest_file)
        except FileNotFoundError:
            return self._manifest[1]
        stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
        if stamp != self._manifest[0]:
            self._manifest = (stamp, json.loads(Path(self._manifest_file).read_bytes()))
            self._on_manifest(self._manifest[1])
        return self._manifest[1]

    def request(self, path: str, body: Any = None, *, seconds: float = ANSWER_SECONDS) -> Any:
        """Asks the agent door, starting the service if need be. Raises `Refused` or `Unavailable`."""
        self.connect()
        return self.door.request(path, body, seconds=seconds)

    def connect(self) -> bool:
        """Returns once the service runs and knows this process, and says whether that had to be arranged."""
        if self._attached.is_set():
            return False
        self.door.request("/hermes/hello", {"home": str(self.launcher.home)})
        self.attach()
        self._attached.wait(ANSWER_SECONDS)
        return True

    def attach(self) -> None:
        """From now on this process takes the service's jobs, and keeps a service that Hermes started alive."""
        if self._attaching.acquire(blocking=False):
            in_background(self._take_jobs)

    def end(self) -> None:
        self._ended.set()

    def _take_jobs(self) -> None:
        start = True
        while not self._ended.is_set():
            try:
                for job in self.door.stream("/hermes/processes", {"process": os.getpid()}, start=start):
                    if self._ended.is_set():
                        return
                    if job:
                        in_background(self._do, job)
                    else:
                        self.attachments += 1
                        self._attached.set()
                        in_background(self._keep_informed, self.attachments)
            except (Unavailable, Refused) as error:
                log.debug("%s", error)
            except Exception:
                log.exception("Sharelet's plugin lost its service")
            # Only a crash leaves the record behind. Background work must not undo the owner's "sharelet stop".
            has_crashed = self._attached.is_set() and (self.launcher.state_dir / "agent-door.json").exists()
            start = has_crashed and self.manifest().get("endsWithHermes", False)
            self._attached.clear()
            time.sleep(RECONNECT_SECONDS)

    def _keep_informed(self, attachment: int) -> None:
        while self._attached.is_set() and self.attachments == attachment and not self._ended.is_set():
            for inform in self._while_attached:
                try:
                    inform(self)
                except Exception:
                    log.exception("Sharelet's plugin could not inform its service")
            time.sleep(RECONNECT_SECONDS)

    def _do(self, job: Json) -> None:
        try:
            answer = {"output": self._jobs[job["name"]](job["input"])}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        path = f"/hermes/jobs/{job['id']}"
        try:
            try:
                self.door.request(path, answer, start=False)
            except Refused as refusal:
                self.door.request(path, {"error": str(refusal)}, start=False)
        except (Unavailable, Refused) as error:
            log.warning("Sharelet did not take the outcome of %s: %s", job["name"], error)


def in_background(work: Callable[..., object], *args: object) -> threading.Thread:
    """In a copy of the caller's context, which holds the profile and its secret scope."""
    thread = threading.Thread(target=contextvars.copy_context().run, args=(work, *args), name="sharelet", daemon=True)
    thread.start()
    return thread
