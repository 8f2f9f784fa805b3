"""Sets the checkout up if need be, then runs main.py with the same arguments."""

import os
import signal
import subprocess
import sys

from environment import PYTHON, ROOT, prepare

if __name__ == "__main__":
    prepare("requirements.txt")
    command = [str(PYTHON), str(ROOT / "main.py"), *sys.argv[1:]]
    if sys.platform == "win32":  # which cannot replace a process
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
