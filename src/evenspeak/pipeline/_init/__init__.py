"""`evenspeak init`: size a new study for this machine, and say how long it will take."""
