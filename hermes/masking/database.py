"""Keeps secrets out of Hermes's database of conversations."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ..plugin import Plugin
from .texts import changes_to, is_on

WRITES_MESSAGE = re.compile(r"\s*(INSERT( OR \w+)? INTO|UPDATE) messages\b", re.IGNORECASE)
WRITES_PROSE = re.compile(r"\s*(INSERT|UPDATE)\b.*(system_prompt|\btitle\b)", re.IGNORECASE | re.DOTALL)
WRITES_META = re.compile(r"\s*INSERT( OR \w+)? INTO state_meta\b", re.IGNORECASE)
SETS_TITLE = re.compile(r"\s*UPDATE sessions SET title = \?", re.IGNORECASE)

Changes = Callable[[list[str]], dict[str, str]]


def register(plugin: Plugin) -> None:
    def around_write(write: Callable[..., Any], database: Any, work: Any, *args: Any, **named: Any) -> Any:
        profile = plugin.profile(Path(database.db_path).parent)
        if not is_on(profile):
            return write(database, work, *args, **named)

        def changes(texts: list[str]) -> dict[str, str]:
            return changes_to(profile, texts, plugin.place())

        return write(database, lambda connection: work(MaskingConnection(connection, changes)), *args, **named)

    plugin.wrapping.wrap("hermes_state", "SessionDB._execute_write", around_write)


class MaskingConnection:
    """Hermes's connection to SQLite. A write that cannot be checked raises, and Hermes rolls it back."""

    def __init__(self, connection: Any, changes: Changes) -> None:
        self._connection = connection
        self._changes = changes

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def execute(self, statement: str, values: Any = ()) -> Any:
        return self._connection.execute(statement, self._masked(statement, [values])[0])

    def executemany(self, statement: str, rows: Iterable[Any]) -> Any:
        return self._connection.executemany(statement, self._masked(statement, list(rows)))

    def _masked(self, statement: str, rows: list[Any]) -> Sequence[Any]:
        is_message = WRITES_MESSAGE.match(statement) or (WRITES_META.match(statement) and _hold_goals(rows))
        if not (is_message or WRITES_PROSE.match(statement)):
            return rows
        given = (value for row in rows for value in (row.values() if isinstance(row, dict) else row))
        # A conversation's row also holds ids and settings, by which Hermes finds it again.
        texts = [each for each in given if isinstance(each, str) and (is_message or _is_prose(each))]
        if SETS_TITLE.match(statement):
            texts += [title for title, *_ in rows if title]
        changes = self._changes(texts) if texts else {}

        def mask(value: object) -> object:
            return changes.get(value, value) if isinstance(value, str) else value

        return [
            {name: mask(value) for name, value in row.items()} if isinstance(row, dict) else [*map(mask, row)]
            for row in rows
        ]


def _hold_goals(rows: list[Any]) -> bool:
    """The other rows of that table are Hermes's bookkeeping, which must not wait for the service."""
    return any(isinstance(value, str) and value.startswith("goal:") for row in rows for value in row)


def _is_prose(text: str) -> bool:
    return " " in text and not text.startswith("{")
