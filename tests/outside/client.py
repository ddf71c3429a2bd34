"""Lists, books and reads with the official Python client, 1.x or 2.x, and prints what it saw."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import mcp
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

WISH = {"room": "focus", "start": "tomorrow 10:00", "duration_minutes": 60}


@asynccontextmanager
async def connect(mode, target):
    if "url" in target:
        transport = streamable_http_client(target["url"], http_client=create_mcp_http_client(target["headers"]))
    else:
        transport = mcp.stdio_client(mcp.StdioServerParameters(**target))
    if hasattr(mcp, "Client"):
        async with mcp.Client(transport, mode=mode) as client:
            yield client, client.protocol_version
    else:
        async with transport as (reader, writer, *_), mcp.ClientSession(reader, writer) as session:
            yield session, (await session.initialize()).protocolVersion


async def main(mode, target):
    async with connect(mode, target) as (client, version):
        tools = (await client.list_tools()).tools
        booked = (await client.call_tool("book_room", WISH)).model_dump(by_alias=True)
        policy = await client.read_resource("reservo://policies/cancellation-policy")
    booking = booked["structuredContent"]["booking"]
    print(
        json.dumps({"version": version, "tool": tools[0].name, "id": booking["id"], "policy": policy.contents[0].text})
    )


asyncio.run(main(sys.argv[1], json.loads(sys.argv[2])))
