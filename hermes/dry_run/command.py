"""One command inside a dry run, which the service runs and streams back."""

import base64
import os
import subprocess
import threading
from contextlib import suppress

from ..door import Door, Refused
from ..host import Json
from ..launch import Unavailable

# What a shell gives for a command that it could not run.
NOT_RUN = 126
INPUT_BYTES = 256 * 1024


class Command:
    """Has what Hermes needs of a `subprocess.Popen`. Both of the command's outputs go to `output`, which it closes."""

    def __init__(self, door: Door, dry_run: str, request: Json, output: int) -> None:
        self.returncode: int | None = None
        self._door = door
        self._path = f"/ghost/{dry_run}/commands"
        self._id = ""
        self._started = threading.Event()
        self._ended = threading.Event()
        threading.Thread(target=self._follow, args=(request, output), name="sharelet-command", daemon=True).start()

    def send(self, event: Json) -> None:
        """A `CommandInput`. A command that has ended needs none."""
        self._started.wait()
        if self._id and not self._ended.is_set():
            with suppress(Refused, Unavailable):
                self._door.request(f"{self._path}/{self._id}", event, start=False)

    def write(self, data: bytes) -> None:
        """If a part is lost the command is ended, so that it never takes the rest for the whole."""
        self._started.wait()
        try:
            for start in range(0, len(data), INPUT_BYTES):
                part = base64.b64encode(data[start : start + INPUT_BYTES]).decode()
                self._door.request(f"{self._path}/{self._id}", {"stdin": part}, start=False)
        except (Refused, Unavailable):
            self.kill()

    def poll(self) -> int | None:
        # Hermes sleeps longer after each poll that finds the command running, and most take a few milliseconds.
        self._ended.wait(0.02)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        self._ended.wait(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("dry run", timeout or 0)
        return self.returncode

    def kill(self) -> None:
        self.send({"signal": "SIGKILL"})

    def _follow(self, request: Json, output: int) -> None:
        code = NOT_RUN
        with suppress(OSError), open(output, "wb") as sink:
            try:
                for event in self._door.stream(self._path, request, start=True):
                    if "started" in event:
                        self._id = event["started"]
                        self._started.set()
                    elif "exit" in event:
                        code = event["exit"]
                    else:
                        sink.write(base64.b64decode(event.get("stdout") or event.get("stderr", "")))
                        sink.flush()
            except (Refused, Unavailable) as error:
                sink.write(f"Dry run: {error}\n".encode())
        self.returncode = code
        self._ended.set()
        self._started.set()


class PipedCommand(Command):
    def __init__(self, door: Door, dry_run: str, request: Json, stdin: str | None) -> None:
        reading, writing = os.pipe()
        self.stdout = os.fdopen(reading, encoding="utf-8", errors="replace")
        super().__init__(door, dry_run, {**request, "input": stdin is not None}, writing)
        if stdin is not None:
            threading.Thread(target=self._feed, args=(stdin,), name="sharelet-input", daemon=True).start()

    def _feed(self, text: str) -> None:
        try:
            self.write(text.encode())
        except UnicodeEncodeError:
            self.kill()
        self.send({"end": True})
