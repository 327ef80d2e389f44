"""Calls a link's MCP endpoint with the official Python client, and prints what it got."""

import asyncio
import json
import sys

from mcp import Client
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def main(url, token):
    async with (
        create_mcp_http_client(headers={"Authorization": f"Bearer {token}"}) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        listed = await client.list_tools()
        result = await client.call_tool("run", {"text": "python"})
    print(json.dumps({"tools": [tool.name for tool in listed.tools], "text": result.content[0].text}))


asyncio.run(main(*sys.argv[1:]))
