# For the MCP integration tests: the official Python SDK, and a Node new enough for the conformance suite.
conda_env mcp-node "nodejs=24"
[ -e "$CI_TOOLS/mcp-python/.ready" ] || {
  python3 -m venv "$CI_TOOLS/mcp-python" && "$CI_TOOLS/mcp-python/bin/pip" install -q "mcp>=2,<3" && touch "$CI_TOOLS/mcp-python/.ready"
}
export TOOLSPAN_TEST_MCP_NODE=$CI_TOOLS/mcp-node/bin/node TOOLSPAN_TEST_MCP_PYTHON=$CI_TOOLS/mcp-python/bin/python
