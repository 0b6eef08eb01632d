import sys

from treebook.cli import main

sys.exit(main())
