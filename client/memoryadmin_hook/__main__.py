"""What the coding agents run. It has no arguments to get wrong: exit status 2 blocks a prompt."""

from memoryadmin_hook.events import main

main()
