"""Keeps secrets out of Hermes's files: its copies of output, of what was typed and of a conversation, and its logs."""

import json
import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import host
from ..plugin import Plugin
from .model import masked_parts
from .texts import Unchecked, changes_to, is_on

# The lines in which Hermes logs how an incoming or a steering message begins.
LOGS_MESSAGE = re.compile(r" msg=%r|/steer\b.*%s")
MARKER = re.compile(r"(«secret:[\w.-]+»)")


def register(plugin: Plugin) -> None:
    def checked(text: str, command: str = "") -> str:
        profile = plugin.profile()
        if not (text and is_on(profile)):
            return text
        return changes_to(profile, [text], plugin.place(), command).get(text, text)

    def masked(text: str, command: str = "") -> str:
        try:
            return checked(text, command)
        except Unchecked as error:
            return str(error)

    def mask_file(file: Path) -> None:
        text = file.read_bytes().decode(errors="replace")
        if (changed := checked(text)) != text:
            file.write_bytes(changed.encode())

    def around_output(redact: Callable[..., str], output: str, command: str | None = None, **named: Any) -> str:
        """Ahead of Hermes's own patterns, which leave both ends of a key showing."""
        return redact(masked(output, command or ""), command, **named)

    def around_token(shorten: Callable[[str], str], token: str) -> str:
        """Hermes takes a marker after "Bearer" or "KEY=" for a key. Shortened, it could be written over the value."""
        if not MARKER.search(token or ""):
            return shorten(token)
        parts = MARKER.split(token)
        return "".join(part if MARKER.match(part) or not re.search(r"\w", part) else shorten(part) for part in parts)

    def around_script(run: Callable[..., tuple[bool, str]], *args: Any, **named: Any) -> tuple[bool, str]:
        """A job's script reports to its chat and to the scheduler's records with no model in between."""
        has_passed, output = run(*args, **named)
        try:
            return has_passed, checked(output)
        except Unchecked as error:
            return False, str(error)

    def around_spill(write: Callable[..., Any], path: Any, text: str, **named: Any) -> Any:
        return write(path, checked(text), **named)

    def around_tool(tool_name: str, args: host.Json, next_call: Callable[[host.Json], Any], **_: Any) -> Any:
        """The Python that runs a script saves a very long output by itself."""
        result = next_call(args)
        if tool_name == "execute_code":
            with suppress(Exception):
                mask_file(Path(json.loads(result)["stdout_spill_path"]))
        return result

    last_line_at = time.time()

    def around_history(store: Callable[..., None], history: Any, line: str) -> None:
        """A long paste has been put in a file of its own by the time that its line is sent."""
        nonlocal last_line_at
        with suppress(Unchecked, OSError):
            store(history, checked(line))
            since, last_line_at = last_line_at, time.time()
            for paste in host.home().glob("pastes/*.txt"):
                # A file's time may be rounded down.
                if paste.stat().st_mtime > since - 2:
                    mask_file(paste)

    def around_snapshot(save: Callable[..., Any], terminal: Any, *args: Any, **named: Any) -> Any:
        """`/save` writes the conversation from memory, where a pasted value and an attached file are as they came."""
        conversation = terminal.conversation_history
        try:
            if is_on(plugin.profile()):
                changed = masked_parts(plugin, {"messages": conversation})
                terminal.conversation_history = changed.get("messages", conversation)
            return save(terminal, *args, **named)
        except Unchecked as error:
            return print(error)
        finally:
            terminal.conversation_history = conversation

    def around_desktop(handle: Callable[..., Any], request: Any, *args: Any, **named: Any) -> Any:
        """The desktop app and the full-screen terminal have a `/save` of their own."""
        response = handle(request, *args, **named)
        with suppress(TypeError, KeyError):
            if request["method"] == "session.save":
                file = Path(response["result"]["file"])
                try:
                    mask_file(file)
                except Unchecked:
                    file.unlink()
                    raise
        return response

    make_record = logging.getLogRecordFactory()

    def masked_record(*args: Any, **named: Any) -> logging.LogRecord:
        record = make_record(*args, **named)
        if isinstance(record.msg, str) and LOGS_MESSAGE.search(record.msg) and not plugin.wrapping.has_ended:
            record.msg, record.args = masked(record.getMessage()), None
        return record

    logging.setLogRecordFactory(masked_record)
    # Notices, a finished process's record and the file that holds a long output all pass through this.
    plugin.wrapping.wrap("agent.redact", "redact_terminal_output", around_output)
    plugin.wrapping.wrap("tools.spill_safety", "write_text_exclusive", around_spill)
    plugin.ctx.register_middleware("tool_execution", around_tool)
    plugin.wrapping.wrap("agent.redact", "_mask_token", around_token)
    plugin.wrapping.wrap("cron.scheduler", "save_job_output", lambda save, job, output: save(job, masked(output)))
    # A later Hermes has moved the function to a module of its own.
    for module in ("cron.scheduler", "cron.scheduler_script"):
        plugin.wrapping.wrap(module, "_run_job_script", around_script, is_optional=module == "cron.scheduler")
    plugin.wrapping.wrap("prompt_toolkit.history", "FileHistory.store_string", around_history)
    plugin.wrapping.wrap("cli", "HermesCLI.save_conversation", around_snapshot)
    plugin.wrapping.wrap("tui_gateway.server", "handle_request", around_desktop, is_optional=True)
