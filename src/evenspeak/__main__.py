"""Let `python -m evenspeak` stand for the `evenspeak` command."""

import sys

from evenspeak.cli.main import main

sys.exit(main())
