"""`python -m outcrop`."""

import sys

from outcrop.cli.main import main

sys.exit(main())
