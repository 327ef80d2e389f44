"""Stands among Hermes's processes for one inside a dry run, which ends when this does. It imports nothing of Hermes."""

import json
import os
import signal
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
    request = {**order["request"], "input": True}
    if os.isatty(0):
        import termios
        import tty

        # The terminal inside does the echoing, and turns Ctrl-C into a signal. Keys typed ahead are kept.
        tty.setraw(0, termios.TCSANOW)
        size = os.get_terminal_size(0)
        request["terminal"] = {"rows": size.lines, "columns": size.columns}
    command = Command(Door(Launcher(Path(order["home"]))), order["id"], request, os.dup(1), os.dup(2))
    signal.signal(signal.SIGTERM, lambda *_: command.send({"signal": "SIGTERM"}))
    threading.Thread(target=_pass_input, args=(command,), daemon=True).start()
    return command.wait()


def _pass_input(command: Command) -> None:
    with suppress(OSError):
        while data := os.read(0, 65536):
            command.write(data)
    command.send({"end": True})


sys.exit(main(Path(sys.argv[1])))
