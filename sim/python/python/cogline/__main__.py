"""The `cogline` command."""

import signal
import sys

from . import _cogline


def main() -> int:
    """Runs the command with this process's arguments, and returns its exit status."""
    # Python's own handler would only run once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _cogline.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
