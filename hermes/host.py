"""What the plugin needs from Hermes beyond `ctx`. Imports are late: most Hermes processes need none of them."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def hermes(module: str) -> Any:
    """One of Hermes's own modules, which ship no types."""
    return importlib.import_module(module)


def home() -> Path:
    """One process may serve several profiles, so this is asked for each call."""
    found: Path = hermes("hermes_constants").get_hermes_home()
    return found


def session_value(name: str) -> str:
    context = sys.modules.get("gateway.session_context")
    return str(context.get_session_env(name)) if context else os.getenv(name, "")


def directory(task: str) -> str:
    """Where the conversation's relative paths start, in the order that Hermes's terminal looks."""
    terminal = sys.modules.get("tools.terminal_tool")
    keys = (session_value("HERMES_SESSION_KEY"), task)
    recorded = terminal and next(filter(None, (terminal.get_session_cwd(key) for key in keys if key)), None)
    return os.path.abspath(os.path.expanduser(recorded or os.environ.get("TERMINAL_CWD") or "."))


def is_credential(name: str) -> bool:
    """Whether Hermes takes this variable for one of its own credentials, which it keeps from commands."""
    return bool(hermes("tools.env_passthrough")._is_hermes_provider_credential(name))
