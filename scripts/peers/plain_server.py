"""A plain server on the Python SDK. Its arguments are a transport and a port, or none for stdio."""
import sys

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

transport, port = sys.argv[1:] or ["stdio", "0"]
server = FastMCP("plain-python", port=int(port), log_level="WARNING")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def add(a: int, b: int) -> str:
    """Add two integers."""
    return str(a + b)


@server.resource("note://first")
def first() -> str:
    """The first note."""
    return "Milk"


@server.prompt()
def trip(city: str) -> str:
    """Plan a trip."""
    return f"Plan a day in {city}"


server.run(transport)
