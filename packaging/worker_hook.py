"""A PyInstaller runtime hook (`--runtime-hook`): lets a frozen build be its own model worker."""

import sys

from nagori.providers.builtin.jobs import FROZEN_FLAG

if sys.argv[1:] == [FROZEN_FLAG]:
    from nagori.providers.builtin.worker import main

    main()
