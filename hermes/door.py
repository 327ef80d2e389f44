"""A client of the service's agent door. It never reads the owner's key."""

import base64
import hmac
import json
import os
import socket
import threading
import time
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any

from .host import Json
from .launch import Launcher, Unavailable

START_SECONDS = 30
ANSWER_SECONDS = 10
# A service that will not start must not cost every call another attempt.
RETRY_SECONDS = 5
OLDER_SERVICE = (
    'The running Sharelet is older than its plugin. Update Sharelet if you have not, and run "hermes sharelet stop".'
)
REVOKED = 'To let it back in, the owner runs "hermes sharelet agents restore Hermes".'


class Refused(Exception):
    """The service's own no."""

    def __init__(self, status: int, error: Json) -> None:
        super().__init__(error["message"])
        self.status = status
        self.error = error


class _Connection(HTTPConnection):
    """Sends a request's head and body in one write. Apart, each would wake the service."""

    _unsent = b""

    def send(self, data: Any) -> None:
        self._unsent += data

    def getresponse(self) -> HTTPResponse:
        request, self._unsent = self._unsent, b""
        super().send(request)
        return super().getresponse()


class Door:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._idle: list[tuple[HTTPConnection, str]] = []
        self.has_connected = False
        self._starting = threading.Lock()
        self._failure: tuple[float, Unavailable] | None = None

    def request(
        self, path: str, body: Any = None, *, method: str = "", seconds: float = ANSWER_SECONDS, start: bool = True
    ) -> Any:
        """Sent once at most: a call that may have run is never repeated. `path` is under `/agent`."""
        connection, key, response = self._ask(path, body, seconds, method, start)
        try:
            answer = _read(response)
        except Refused:
            connection.close()
            raise
        except (OSError, HTTPException, ValueError) as error:
            connection.close()
            raise Unavailable(f"Sharelet's service did not answer: {error}") from error
        self._idle.append((connection, key))
        return answer

    def stream(self, path: str, body: Json, *, start: bool) -> Iterator[Json]:
        """Lines of JSON, until the service ends."""
        connection, _, response = self._ask(path, body, None, "", start)
        try:
            if response.status != 200:
                _read(response)
            yield from map(json.loads, response)
        except (OSError, HTTPException, ValueError) as error:
            raise Unavailable(f"Sharelet's service went away: {error}") from error
        finally:
            connection.close()

    def _ask(
        self, path: str, body: Any, seconds: float | None, method: str, start: bool
    ) -> tuple[HTTPConnection, str, HTTPResponse]:
        while True:
            idle = self._take_idle()
            connection, key = idle or self._open(start)
            try:
                response = _send(connection, key, path, body, seconds, method)
            except (OSError, HTTPException, ValueError) as error:
                connection.close()
                raise Unavailable(f"Sharelet's service did not answer: {error}") from error
            # Restoring a revoked agent replaces its key. The service runs nothing under the old one.
            if not idle or response.status != HTTPStatus.UNAUTHORIZED:
                return connection, key, response
            connection.close()

    def _take_idle(self) -> tuple[HTTPConnection, str] | None:
        while True:
            try:
                connection, key = self._idle.pop()
            except IndexError:
                return None
            if _is_open(connection):
                return connection, key
            connection.close()

    def _open(self, start: bool) -> tuple[HTTPConnection, str]:
        found = self._connect()
        if found:
            return found
        if not start:
            raise Unavailable("Sharelet's service is not running.")
        with self._starting:
            return self._connect() or self._start()

    def _start(self) -> tuple[HTTPConnection, str]:
        if self._failure and time.monotonic() < self._failure[0]:
            raise self._failure[1]
        try:
            child = self._launcher.start()
        except OSError as error:
            raise Unavailable(f"Sharelet's service could not be started: {error}") from error
        threading.Thread(target=child.wait, name="sharelet-reaper", daemon=True).start()
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            # Read first: a child that lost the folder to another process's service exits once that one answers.
            has_exited = child.returncode is not None
            found = self._connect()
            if found:
                return found
            if has_exited:
                break
            time.sleep(0.02)
        self._failure = (time.monotonic() + RETRY_SECONDS, self._launcher.failure())
        raise self._failure[1]

    def _connect(self) -> tuple[HTTPConnection, str] | None:
        """A connection whose other end has proven to be this profile's service, and the agent's key."""
        try:
            record = json.loads((self._launcher.state_dir / "agent-door.json").read_bytes())
        except FileNotFoundError:
            return None
        origin, door_key = record["origins"]["console"], record["key"]
        connection = _Connection("127.0.0.1", int(origin.rpartition(":")[2]), timeout=ANSWER_SECONDS)
        # Opening it again would reach whatever has the port by then.
        connection.auto_open = 0
        challenge = os.urandom(16).hex()
        digest = hmac.digest(door_key.encode(), f"service-proof\n{origin} {challenge}".encode(), "sha256")
        try:
            connection.connect()
            proof = _read(_send(connection, "none", f"/proof?challenge={challenge}", None))
            if proof == {"proof": base64.urlsafe_b64encode(digest).decode().rstrip("=")}:
                key = _enrol(connection, door_key)
                # A copy of a profile holds the record of the original's service.
                if _read(_send(connection, key, "/hermes/hello", {"home": str(self._launcher.home)}))["isYours"]:
                    self.has_connected = True
                    return connection, key
        except TimeoutError as error:
            connection.close()
            raise Unavailable("Sharelet's service does not answer.") from error
        except (OSError, HTTPException, ValueError):
            pass
        connection.close()
        return None


def _enrol(connection: HTTPConnection, door_key: str) -> str:
    """The agent's key. A refusal here stops every guarded call and request, so it names its remedy."""
    try:
        return str(_read(_send(connection, door_key, "/enrol", {"name": "Hermes", "pid": os.getpid()}))["key"])
    except Refused as refusal:
        connection.close()
        if refusal.error["code"] == "invalid_request":
            raise Unavailable(OLDER_SERVICE) from refusal
        if refusal.error["code"] == "forbidden":
            raise Refused(refusal.status, {**refusal.error, "message": f"{refusal} {REVOKED}"}) from refusal
        raise


def _send(
    connection: HTTPConnection, key: str, path: str, body: Any, seconds: float | None = ANSWER_SECONDS, method: str = ""
) -> HTTPResponse:
    headers = {"authorization": f"Bearer {key}"}
    payload = None
    if body is not None:
        headers["content-type"] = "application/json"
        payload = json.dumps(body, default=str).encode()
    if connection.sock:
        connection.sock.settimeout(seconds)
    connection.request(method or ("POST" if payload else "GET"), f"/agent{path}", payload, headers)
    return connection.getresponse()


def _read(response: HTTPResponse) -> Any:
    answer = json.loads(response.read() or b"null")
    if response.status < 400:
        return answer
    if not isinstance(answer, dict) or not isinstance(answer.get("error"), dict):
        raise HTTPException(f"HTTP {response.status}")
    raise Refused(response.status, answer["error"])


def _is_open(connection: HTTPConnection) -> bool:
    """An idle connection has nothing to read, unless the service has closed it."""
    if not connection.sock:
        return False
    try:
        connection.sock.settimeout(0)
        connection.sock.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return True
    except OSError:
        pass
    return False
