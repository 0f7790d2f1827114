"""The same function behind the official MCP SDK."""

from adder import add
from mcp.server import MCPServer

server = MCPServer("adder", log_level="ERROR")
server.add_tool(add)
server.run()
