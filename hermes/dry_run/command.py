"""One command inside a dry run, which the service runs and streams back."""

import base64
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ..door import Door, Refused
from ..host import Json
from ..launch import Unavailable

# What a shell gives for a command that it could not run.
NOT_RUN = 126
# For one that began and was cut short. Hermes would explain 126 as a file that is not executable.
CUT_SHORT = 125
INPUT_BYTES = 256 * 1024


class Command:
    """Has what Hermes needs of a `subprocess.Popen`. It closes the descriptors that the command's outputs go to."""

    def __init__(self, door: Door, dry_run: str, request: Json, output: int, errors: int) -> None:
        self.returncode: int | None = None
        # Why the service did not run it to its end.
        self.failure = ""
        self._door = door
        self._path = f"/ghost/{dry_run}/commands"
        self._id = ""
        self._started = threading.Event()
        self._ended = threading.Event()
        follow = partial(self._follow, request, output, errors)
        threading.Thread(target=follow, name="sharelet-command", daemon=True).start()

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

    def _follow(self, request: Json, output: int, errors: int) -> None:
        code = NOT_RUN
        with suppress(OSError), open(output, "wb") as stdout, open(errors, "wb") as stderr:
            try:
                for event in _events(self._door, self._path, request):
                    if "started" in event:
                        self._id = event["started"]
                        self._started.set()
                        code = CUT_SHORT
                    elif "exit" in event:
                        code = event["exit"]
                    else:
                        sink = stdout if "stdout" in event else stderr
                        sink.write(base64.b64decode(event.get("stdout") or event.get("stderr", "")))
                        sink.flush()
            except (Refused, Unavailable) as error:
                self.failure = str(error)
                stderr.write(f"Dry run: {error}\n".encode())
        self.returncode = code
        self._ended.set()
        self._started.set()


class PipedCommand(Command):
    """Both outputs come through `stdout`."""

    stdin = stderr = None

    def __init__(self, door: Door, dry_run: str, request: Json, stdin: str | None) -> None:
        reading, writing = os.pipe()
        self.stdout = os.fdopen(reading, encoding="utf-8", errors="replace")
        super().__init__(door, dry_run, {**request, "input": stdin is not None}, writing, os.dup(writing))
        if stdin is not None:
            threading.Thread(target=self._feed, args=(stdin,), name="sharelet-input", daemon=True).start()

    def _feed(self, text: str) -> None:
        try:
            self.write(text.encode())
        except UnicodeEncodeError:
            self.kill()
        self.send({"end": True})


def output_of(door: Door, dry_run: str, request: Json) -> bytes:
    """Runs a short command to its end. Raises with its complaint if it fails."""
    outputs = {"stdout": bytearray(), "stderr": bytearray()}
    code = NOT_RUN
    for event in _events(door, f"/ghost/{dry_run}/commands", request):
        code = event.get("exit", code)
        for name in outputs.keys() & event.keys():
            outputs[name] += base64.b64decode(event[name])
    if code != 0:
        raise OSError(outputs["stderr"].decode(errors="replace").strip() or f"It ended with code {code}.")
    return bytes(outputs["stdout"])


def _events(door: Door, path: str, request: Json) -> Iterator[Json]:
    """Python reads the stream of a service that was killed as one that has simply ended."""
    has_exited = False
    for event in door.stream(path, request, start=False):
        has_exited = has_exited or "exit" in event
        yield event
    if not has_exited:
        raise Unavailable("Sharelet's service ended, and this command with it. What it had written is in the dry run.")
