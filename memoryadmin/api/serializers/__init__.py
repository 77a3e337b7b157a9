"""The serializers that REST and MCP share."""
