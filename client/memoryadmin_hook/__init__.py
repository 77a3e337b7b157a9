"""The `memoryadmin-hook` command, which gives Claude Code and Codex a repository's memory.

It starts anew for every prompt, so it uses the standard library alone: importing
`memoryadmin_client` would take longer than all of its work.
"""


class Problem(Exception):
    """Why memory is not available, in a line for the developer."""
