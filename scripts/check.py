"""Sets the checkout up, then runs the linter, the type checker, the import rules and the tests.

Any arguments go to pytest. Like supported.py, this file must parse on Python 2.7, so that an old
Python is told what to do.
"""

import sys

from supported import exit_if_unsupported

if __name__ == "__main__":
    exit_if_unsupported()

    from check_steps import main

    sys.exit(main())
