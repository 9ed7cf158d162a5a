"""`python -m nagori`."""

import sys

from nagori.cli import main

if __name__ == "__main__":
    sys.exit(main())
