"""Keeps secrets out of what Hermes stores: its conversations, its copies of commands' and jobs' output, and its logs."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ..plugin import Plugin
from .texts import Unchecked, changes_to, is_on

WRITES_MESSAGE = re.compile(r"\s*(INSERT( OR \w+)? INTO|UPDATE) messages\b", re.IGNORECASE)
WRITES_PROSE = re.compile(r"\s*(INSERT|UPDATE)\b.*(system_prompt|\btitle\b)", re.IGNORECASE | re.DOTALL)

Changes = Callable[[list[str]], dict[str, str]]


def register(plugin: Plugin) -> None:
    def around_write(write: Callable[..., Any], database: Any, work: Any, *args: Any, **named: Any) -> Any:
        profile = plugin.profile(Path(database.db_path).parent)
        if not is_on(profile):
            return write(database, work, *args, **named)

        def changes(texts: list[str]) -> dict[str, str]:
            return changes_to(profile, texts, plugin.place())

        return write(database, lambda connection: work(MaskingConnection(connection, changes)), *args, **named)

    def masked(text: str, command: str = "") -> str:
        profile = plugin.profile()
        if not (text and is_on(profile)):
            return text
        try:
            return changes_to(profile, [text], plugin.place(), command).get(text, text)
        except Unchecked as error:
            return str(error)

    def around_output(redact: Callable[..., str], output: str, command: str | None = None, **named: Any) -> str:
        """Ahead of Hermes's own patterns, which leave both ends of a key showing."""
        return redact(masked(output, command or ""), command, **named)

    make_record = logging.getLogRecordFactory()

    def masked_record(*args: Any, **named: Any) -> logging.LogRecord:
        """Hermes logs how each incoming message begins."""
        record = make_record(*args, **named)
        if " msg=%r" in str(record.msg) and not plugin.wrapping.has_ended:
            record.msg, record.args = masked(record.getMessage()), None
        return record

    logging.setLogRecordFactory(masked_record)
    plugin.wrapping.wrap("hermes_state", "SessionDB._execute_write", around_write)
    # Notices, a finished process's record and the file that holds a long output all pass through this.
    plugin.wrapping.wrap("agent.redact", "redact_terminal_output", around_output)
    plugin.wrapping.wrap("cron.scheduler", "save_job_output", lambda save, job, output: save(job, masked(output)))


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
        is_message = WRITES_MESSAGE.match(statement)
        if not (is_message or WRITES_PROSE.match(statement)):
            return rows
        given = (value for row in rows for value in (row.values() if isinstance(row, dict) else row))
        # A conversation's row also holds ids and settings, by which Hermes finds it again.
        texts = [each for each in given if isinstance(each, str) and (is_message or _is_prose(each))]
        changes = self._changes(texts) if texts else {}

        def mask(value: object) -> object:
            return changes.get(value, value) if isinstance(value, str) else value

        return [
            {name: mask(value) for name, value in row.items()} if isinstance(row, dict) else [*map(mask, row)]
            for row in rows
        ]


def _is_prose(text: str) -> bool:
    return " " in text and not text.startswith("{")
