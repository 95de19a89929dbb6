"""The `evenspeak` command."""
