"""Where a profile's data is, and how its service is started."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .host import Json, hermes

NOT_INSTALLED = (
    "Sharelet's program is not installed. Install it from the repository that this plugin came from, "
    "with its address for GIT_URL: npm install --global --install-links git+GIT_URL"
)


class Unavailable(Exception):
    """The service could not be found, started or heard from."""


class Launcher:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._folder = home / "plugin-data" / "sharelet"
        installed = self._installed()
        chosen_for = Path(installed.get("home", home))
        is_copy = chosen_for.exists() and chosen_for.resolve() != home.resolve()
        self.data_dir = Path(self._folder if is_copy else installed.get("dataDir", self._folder))
        self.state_dir = self.data_dir / "service"

    def has_plugin(self) -> bool:
        return (self.home / "plugins" / "sharelet").is_dir()

    def command(self, *words: str) -> list[str]:
        """Sharelet's command line for this profile."""
        program = self._installed().get("command")
        if not program or not all(map(os.path.exists, program)):
            found = shutil.which("sharelet", path=self.environment().get("PATH"))
            if not found:
                raise Unavailable(NOT_INSTALLED)
            program = [found]
        return [*program, "--data-dir", str(self.data_dir), *words]

    def environment(self) -> dict[str, str]:
        """Without the model providers' keys, and with the Node.js that Hermes manages."""
        plain = hermes("tools.environments.local").hermes_subprocess_env(inherit_credentials=False)
        return dict(hermes("hermes_constants").with_hermes_node_path(plain))

    def start(self) -> "subprocess.Popen[bytes]":
        """In a session of its own, since other Hermes processes may need it after this one ends."""
        command = self.command("start", "--no-open", "--json", "--for-hermes", str(self.home))
        self.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with open(self.state_dir / "service.log", "ab", opener=lambda path, mode: os.open(path, mode, 0o600)) as log:
            return subprocess.Popen(
                command,
                cwd=self.data_dir,
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )

    def failure(self) -> Unavailable:
        log = self.state_dir / "service.log"
        last_line = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        return Unavailable(f"Sharelet's service did not start. Its log, {log}, ends with: {last_line}")

    def _installed(self) -> Json:
        """What `sharelet hermes install` noted. An install from git has no such file."""
        try:
            return dict(json.loads((self._folder / "launch.json").read_bytes()))
        except FileNotFoundError:
            return {}
