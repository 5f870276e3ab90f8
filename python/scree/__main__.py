"""The `scree` command, which `python -m scree` runs too."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would only take note of Ctrl-C until the command had ended. The command sets its own.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command_line(["scree", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
