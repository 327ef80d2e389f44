"""Hermes's file tools work through the dry run's shell, but in a few places they look at the real disk by themselves."""

import json
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..host import Json, hermes
from .confinement import Confinement, wrap_confined
from .shell import DryRunShell, Seen, files

NextCall = Callable[[Json], Any]

# Where Hermes saves results that are too long for the model, and tells it to read them.
SAVED_RESULTS = ("cache/spillover", "cache/terminal-output", "cache/delegation")


@dataclass
class Found:
    """A path as the dry run has it. `checksum` is empty unless it is a file that can be read."""

    target: str
    checksum: str


def is_saved_result(confinement: Confinement, path: str) -> bool:
    home = confinement.profile.launcher.home.resolve()
    return os.path.isabs(path) and any(Path(path).resolve().is_relative_to(home / each) for each in SAVED_RESULTS)


def read(confinement: Confinement, shell: DryRunShell, args: Json, next_call: NextCall) -> Any:
    path = str(args.get("path", ""))
    # Before the read, so that a change during it counts as unseen.
    found = _find(confinement, path)
    extracting = hermes("tools.read_extract")
    # Hermes 0.19 opens a notebook or an office file itself. Later versions fetch its bytes through the shell.
    if extracting.is_extractable_document(path) and not hasattr(extracting, "extract_document_bytes"):
        with confinement.copy_of(found.target) as copy:
            extracting.extract_document_text(str(copy))
            result = next_call({**args, "path": str(copy)})
    else:
        # Hermes answers "unchanged" if the real file's time is the same as at the last read.
        forget = getattr(files, "reset_file_dedup", None) or hermes("tools.file_tools_read_tracking").reset_file_dedup
        forget(shell.task)
        try:
            result = next_call(args)
        finally:
            forget(shell.task)
    _note_page(shell, found, args, _fields(result))
    return result


def _note_page(shell: DryRunShell, found: Found, args: Json, page: Json) -> None:
    if "content" not in page or page.get("error"):
        return
    seen = shell.seen.get(found.target)
    if not seen or seen.checksum != found.checksum:
        seen = shell.seen[found.target] = Seen(found.checksum)
    first = hermes("tools.file_operations").normalize_read_pagination(args.get("offset", 1))[0]
    if first <= seen.lines + 1 and not page.get("truncated_lines") and "«redacted" not in page["content"]:
        seen.lines = max(seen.lines, first - 1 + len(page["content"].splitlines()))
        seen.is_whole = seen.is_whole or not page.get("truncated")


class Write:
    """One `write_file` or `patch`. Hermes's checks for a file that has changed are answered from the dry run."""

    def __init__(self, confinement: Confinement, shell: DryRunShell) -> None:
        self._confinement, self._seen = confinement, shell.seen
        self._before: dict[str, Found] = {}
        confinement.write = self
        wrap_confined(hermes("tools.file_state"), "check_stale", lambda *_: None)
        wrap_confined(files, "_check_file_staleness", lambda inside, _, path, *__: inside.write.warning(path))
        if hasattr(files, "_stale_overwrite_blocker"):
            wrap_confined(files, "_stale_overwrite_blocker", lambda inside, _, path, *__: inside.write.obstacle(path))

    def run(self, args: Json, next_call: NextCall) -> Any:
        result = next_call({**args, "path": self._followed(args["path"])} if args.get("path") else args)
        if not _fields(result).get("error"):
            for target, before in {found.target: found for found in self._before.values()}.items():
                is_whole = "content" in args or self._knows(before)
                self._seen[target] = Seen(_find(self._confinement, target).checksum, is_whole)
        return result

    def warning(self, path: str) -> str | None:
        found = self._look(path)
        seen = self._seen.get(found.target)
        has_changed = seen and found.checksum and seen.checksum != found.checksum
        return f"{path} has changed since you last read it. Read it again." if has_changed else None

    def obstacle(self, path: str) -> str | None:
        """Later versions replace only a file that the agent has seen whole."""
        if self._knows(self._look(path)) or hermes("tools.file_state").guard_disabled():
            return None
        return self.warning(path) or f"{path} exists, and you have not seen all of it. Read it first, or use patch."

    def _knows(self, found: Found) -> bool:
        seen = self._seen.get(found.target)
        return not found.checksum or (seen is not None and seen.is_whole and seen.checksum == found.checksum)

    def _look(self, path: str) -> Found:
        if path not in self._before:
            self._before[path] = _find(self._confinement, path)
        return self._before[path]

    def _followed(self, path: str) -> str:
        """Hermes follows the real folder's symlinks, which need not be the dry run's."""
        target = self._look(path).target
        if target == os.path.realpath(self._confinement.absolute(path)):
            return path
        if target != os.path.realpath(target):
            raise OSError(f"{path} passes a symlink that the dry run has replaced. Change it with the terminal.")
        return target


def _find(confinement: Confinement, path: str) -> Found:
    absolute = confinement.absolute(path)
    file = shlex.quote(absolute)
    answer = confinement.ask(f'echo "$([ -f {file} ] && cksum < {file})"; realpath -m -- {file} || :')
    checksum, _, target = os.fsdecode(answer).removesuffix("\n").partition("\n")
    # macOS's realpath has no -m.
    return Found(confinement.real(target) or os.path.realpath(absolute), checksum)


def _fields(result: Any) -> Json:
    try:
        return dict(json.loads(result))
    except (TypeError, ValueError):
        return {}
