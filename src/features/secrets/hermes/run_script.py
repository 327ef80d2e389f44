"""Runs an `execute_code` script with its secrets. Hermes's child Python runs this file, so it keeps to what 3.8 has.

A value is in the environment while the script runs, and is never part of its text.
"""

from __future__ import annotations

import ast
import linecache
import os
import re
import subprocess
import sys
import traceback
from types import TracebackType
from typing import Any

FILENAME = "<script>"
FILL = "__sharelet_fill__"
# In an f-string, Python has already made each pair of braces one.
REFERENCE = re.compile(r"\{\{\s*secret:(\w+)\s*\}\}")
FORMATTED_REFERENCE = re.compile(r"\{\s*secret:(\w+)\s*\}")


def run(scope: dict[str, Any], redeem: list[str], names: list[str], source: str) -> None:
    tree = ast.fix_missing_locations(References(names).visit(ast.parse(source, FILENAME)))
    redeemed = subprocess.run(redeem, capture_output=True, check=False)
    if redeemed.returncode != 0:
        raise RuntimeError(redeemed.stderr.decode().strip())
    given = redeemed.stdout.decode().split("\0")
    values = {name: given[index] for index, name in enumerate(names)}
    linecache.cache[FILENAME] = (len(source), None, source.splitlines(keepends=True), FILENAME)
    sys.excepthook = _print_own_frames
    # A later Hermes keeps this process for the next script, which has to ask for itself.
    earlier = {name: os.environ.get(name) for name in values}
    scope[FILL] = values.__getitem__
    os.environ.update(values)
    tools: Any = sys.modules.get("hermes_tools") or __import__("hermes_tools")
    call = tools._call
    tools._call = lambda tool, args: call(tool, _by_reference(args, values) if tool == "terminal" else args)
    try:
        exec(compile(tree, FILENAME, "exec"), scope)  # noqa: S102
    finally:
        tools._call = call
        scope[FILL] = _no_longer_lent
        for name, value in earlier.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value


def _print_own_frames(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
    while frames and frames.tb_frame.f_code.co_filename != FILENAME:
        frames = frames.tb_next
    traceback.print_exception(kind, error, frames)


def _no_longer_lent(name: str) -> str:
    raise RuntimeError(f"{name} was lent to an earlier script. Name it in this one to use it again.")


def _by_reference(args: dict[str, Any], values: dict[str, str]) -> dict[str, Any]:
    """The terminal lends a secret in its own way, which keeps it whole and out of the command's text."""
    users = {f"{name}_USER" for name in values}
    names = {value: name for name, value in values.items() if name not in users}
    anywhere = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    return {**args, "command": anywhere.sub(lambda found: f"{{{{secret:{names[found[0]]}}}}}", args["command"])}


class References(ast.NodeTransformer):
    """Turns `"Bearer {{secret:NAME}}"` into what `f"Bearer {value}"` would be."""

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        is_bytes = isinstance(node.value, bytes)
        text = node.value.decode(errors="surrogateescape") if isinstance(node.value, bytes) else node.value
        if not isinstance(text, str) or len(parts := self._parts(text, REFERENCE)) == 1:
            return node
        filled: ast.expr = ast.JoinedStr(parts)
        if is_bytes:
            encode = ast.Attribute(filled, "encode", ast.Load())
            filled = ast.Call(encode, [ast.Constant("utf-8"), ast.Constant("surrogateescape")], [])
        return ast.copy_location(filled, node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        parts: list[ast.expr] = []
        for part in node.values:
            if isinstance(part, ast.Constant):
                text = REFERENCE.sub(r"{secret:\1}", str(part.value))
                parts += self._parts(text, FORMATTED_REFERENCE)
            else:
                parts.append(self.visit(part))
        return ast.copy_location(ast.JoinedStr(parts), node)

    def _parts(self, text: str, reference: re.Pattern[str]) -> list[ast.expr]:
        parts: list[ast.expr] = []
        at = 0
        for found in reference.finditer(text):
            if found[1] in self._names:
                value = ast.Call(ast.Name(FILL, ast.Load()), [ast.Constant(found[1])], [])
                parts += [ast.Constant(text[at : found.start()]), ast.FormattedValue(value, -1, None)]
                at = found.end()
        return [*parts, ast.Constant(text[at:])]
