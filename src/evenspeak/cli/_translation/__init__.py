"""The commands under `evenspeak translation`. cli/translation.py declares their options."""
