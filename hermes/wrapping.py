"""Wraps a function that Hermes or a library gives no hook for, without importing its module ahead of need."""

import logging
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

# Takes the original, and then the original's own arguments.
Around = Callable[..., Any]

log = logging.getLogger(__name__)


def wrap_attribute(owner: Any, name: str, around: Around) -> Any:
    """Replaces a function of a module or class with one that calls `around`, and returns the replacement."""
    original = getattr(owner, name)

    @wraps(original)
    def wrapper(*args: Any, **named: Any) -> Any:
        return around(original, *args, **named)

    setattr(owner, name, wrapper)
    return wrapper


class Wrapping:
    """One plugin's wrappers. Others may wrap the same function later, so ending makes ours pass calls on unchanged."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[Callable[[ModuleType], None]]] = {}
        self._finding: set[str] = set()
        self.has_ended = False

    def wrap(self, module: str, name: str, around: Around, *, is_optional: bool = False) -> None:
        """`name` is a function of the module, or `Class.method`. An optional one is elsewhere in some versions."""

        def until_ended(original: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
            return original(*args, **named) if self.has_ended else around(original, *args, **named)

        def put(loaded: ModuleType) -> None:
            holder, _, attribute = name.rpartition(".")
            owner = getattr(loaded, holder, None) if holder else loaded
            if getattr(owner, attribute, None) is not None:
                wrap_attribute(owner, attribute, until_ended)
            elif not is_optional:
                log.warning("Sharelet cannot guard %s.%s, which this version does not have.", module, name)

        if module in sys.modules:
            __import__(module)  # Waits, if another thread is still loading it.
            put(sys.modules[module])
            return
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        self._waiting.setdefault(module, []).append(put)

    def end(self) -> None:
        self.has_ended = True
        self._waiting.clear()

    def find_spec(self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None) -> ModuleSpec | None:
        """Python asks this at each import. The usual finders answer, and the wrappers go on once the module has run."""
        if name not in self._waiting or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = find_spec(name)
        finally:
            self._finding.discard(name)
        loader: Any = spec and spec.loader
        if loader:
            run = loader.exec_module

            def run_and_wrap(module: ModuleType) -> None:
                run(module)
                for put in self._waiting.pop(module.__name__, ()):
                    put(module)

            loader.exec_module = run_and_wrap
        return spec
