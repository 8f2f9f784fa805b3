"""Sets the checkout up if need be, then runs main.py with the same arguments.

Like supported.py, this file must parse on Python 2.7, so that an old Python is told what to do.
"""

import sys

from supported import exit_if_unsupported

if __name__ == "__main__":
    exit_if_unsupported()

    from environment import hand_over_to_game, prepare

    prepare("requirements.txt")
    hand_over_to_game(sys.argv[1:])
