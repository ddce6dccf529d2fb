"""The `ryvas` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # The command sets its own handler, but only in place of the default one.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["ryvas", *sys.argv[1:]])
