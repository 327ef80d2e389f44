"""What the plugin's modules share."""

import logging
import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from . import host
from .door import Refused
from .host import Json
from .launch import Unavailable
from .profile import Job, Profile, in_background
from .wrapping import Wrapping

# Hermes loads plugins for every subcommand. Only a process that lasts this long starts the service unasked.
LASTING_SECONDS = 5
# The service's `MANIFEST_FORMAT`.
MANIFEST_FORMAT = 2
log = logging.getLogger(__name__)
_typed_in = ContextVar("sharelet_typed_in", default="")


class Plugin:
    def __init__(self, ctx: Any) -> None:
        self.ctx = ctx
        # What the service may ask of this process, by name: `HermesJobs` there. Each runs on a thread of its own.
        self.jobs: dict[str, Job] = {}
        # Ways to run a tool that a guard may ask for, by name. Each takes its input, the call and `next_call`.
        self.runners: dict[str, Callable[[Json, Json, Callable[[Json], Any]], Any]] = {}
        # Called with each new manifest.
        self.on_manifest: list[Callable[[Json], None]] = []
        # Called every second while the service is there.
        self.while_attached: list[Callable[[Profile], None]] = []
        self.wrapping = Wrapping()
        self._profiles: dict[Path, Profile] = {}
        self._parents: dict[str, str] = {}

    def profile(self, home: Path | None = None) -> Profile:
        """The profile in that folder, or else the one that the present call belongs to."""
        home = home or host.home()
        known = self._profiles.get(home)
        return known or self._profiles.setdefault(home, Profile(home, self.jobs, self._announce, self.while_attached))

    def is_enabled(self) -> bool:
        if hasattr(self.ctx, "get_config"):
            enabled = self.ctx.get_config("enabled", True)
        else:
            config = host.hermes("hermes_cli.config")
            enabled = config.cfg_get(config.load_config(), "plugins", "entries", "sharelet", "settings", "enabled")
        return str(enabled).strip().lower() not in ("false", "no", "off", "0")

    def place(self, session: str = "", task: str = "") -> Json:
        """Where a call or a command comes from: `HermesPlace` in the service."""
        conversation = session or host.session_value("HERMES_SESSION_ID")
        ancestors: list[str] = []
        while parent := self._parents.get(ancestors[-1] if ancestors else conversation):
            if parent in ancestors:
                break
            ancestors.append(parent)
        return {
            "process": os.getpid(),
            "parentProcess": os.getppid(),
            "conversation": conversation,
            "ancestors": ancestors,
            "chat": host.session_value("HERMES_SESSION_KEY"),
            "typedIn": _typed_in.get(),
            "task": task,
            "platform": host.session_value("HERMES_SESSION_PLATFORM"),
            "directory": host.directory(task or conversation),
            "backend": os.environ.get("TERMINAL_ENV") or "local",
        }

    def begin(self) -> None:
        self.ctx.register_hook("subagent_start", self._note_parent)
        self.ctx.register_hook("pre_gateway_dispatch", _note_chat)
        if hasattr(self.ctx, "on_unload"):
            self.ctx.on_unload(self._end)
        profile = self.profile()
        # `hermes plugins validate` loads the plugin into a scratch home, where nothing may be started.
        if not profile.launcher.has_plugin():
            return
        if profile.manifest().get("format") != MANIFEST_FORMAT:
            try:
                # Only the first load of this version waits for the service, to learn its tools and guards.
                profile.connect()
                profile.manifest()
            except (Unavailable, Refused) as error:
                log.warning("%s", error)
        in_background(self._attach_if_lasting, profile)

    def _attach_if_lasting(self, profile: Profile) -> None:
        time.sleep(LASTING_SECONDS)
        profile.attach()

    def _announce(self, manifest: Json) -> None:
        for listener in self.on_manifest:
            listener(manifest)

    def _note_parent(self, parent_session_id: str = "", child_session_id: str = "", **_: object) -> None:
        if parent_session_id and child_session_id:
            self._parents[child_session_id] = parent_session_id

    def _end(self) -> None:
        self.wrapping.end()
        for profile in list(self._profiles.values()):
            profile.end()


def _note_chat(event: Any = None, gateway: Any = None, **_: object) -> None:
    """The gateway runs a slash command in the task that called this hook, before it has set the chat's key."""
    _typed_in.set("")
    if event.is_command():
        _typed_in.set(gateway._session_key_for_source(gateway._normalize_source_for_session_key(event.source)))
