"""A server whose tool gets a URL with the HTTP client that its argument names."""
import importlib
import sys

from mcp.server.fastmcp import FastMCP

client = importlib.import_module(sys.argv[1])
server = FastMCP("caller", log_level="WARNING")


@server.tool()
async def fetch(url: str) -> str:
    """Get a URL."""
    if sys.argv[1] != "aiohttp":
        return client.get(url).text
    async with client.ClientSession() as session, session.get(url) as response:
        return await response.text()


server.run()
