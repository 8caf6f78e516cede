"""The vizc command that pip installs, which hands over to the compiler in this package."""

import os
import signal
import sys

from . import _BUNDLED


def main() -> None:
    # Python ignores these, and a program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    try:
        # The vizc on the PATH may be this very command, so no other will do.
        os.execv(_BUNDLED, ["vizc", *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"vizc: error: cannot run {_BUNDLED}: {error.strerror}")


if __name__ == "__main__":
    main()
