"""A Python MCP server whose errors quote their input, as Python's libraries do."""

import json
from pathlib import Path
from urllib.parse import urlencode

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import BaseModel, TypeAdapter

server = MCPServer("quoting")
read_only = ToolAnnotations(read_only_hint=True)


class Order(BaseModel):
    note: str
    count: int


@server.tool(annotations=read_only)
def fail(how: str, note: str) -> str:
    try:
        if how == "pydantic":
            TypeAdapter(int).validate_python(note)
        if how == "model":
            Order.model_validate({"note": note})
        if how == "int":
            int(note)
        if how == "word":
            float(note.split()[1])
    except ValueError as error:
        raise ToolError(str(error)) from error
    quoted = {
        "dumps": json.dumps({"note": json.dumps(note)}),
        "ascii": ascii(note),
        "bytes": repr(note.encode()),
        "query": urlencode({"note": note}),
        "upper": note.upper()[:40],
    }
    raise ToolError(f"The shop answered 503 for {quoted[how]}")


@server.tool(annotations=read_only)
def load(file_path: str) -> str:
    raise ToolError(f"No worksheet in {Path(file_path)!r}")


server.run()
