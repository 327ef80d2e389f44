"""Stands among Hermes's background processes for one inside a dry run, which ends when this does."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from ..door import Door
from ..launch import Launcher
from .command import Command


def main(file: Path) -> int:
    order = json.loads(file.read_bytes())
    file.unlink()
    launcher = Launcher(Path(order["home"]))
    request = {"command": ["bash", "-lc", order["script"]], "cwd": order["cwd"], "env": launcher.environment()}
    has_terminal = os.isatty(0)
    if has_terminal:
        import termios
        import tty

        # The terminal inside does the echoing, and turns Ctrl-C into a signal. Keys typed ahead are kept.
        tty.setraw(0, termios.TCSANOW)
        size = os.get_terminal_size(0)
        request |= {"input": True, "terminal": {"rows": size.lines, "columns": size.columns}}
    command = Command(Door(launcher), order["id"], request, os.dup(1))
    if has_terminal:
        threading.Thread(target=_pass_keys, args=(command,), daemon=True).start()
    return command.wait()


def _pass_keys(command: Command) -> None:
    with suppress(OSError):
        while keys := os.read(0, 65536):
            command.write(keys)


sys.exit(main(Path(sys.argv[1])))
