#!/usr/bin/env python3
"""Times the installed Python package, and the command, beside the fastest peer on many kinds of input.

Each call runs in a process of its own. A peer is stopped once it has lost by a wide margin, so a high ratio
is a lower bound. Exits 1 if a ratio is under 1.
"""

import argparse
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import calls
import numpy as np
import scipy.sparse as sp
import shapes
from cases import CASES

# A peer is stopped at this many times our own time, and we are at this many seconds.
MARGIN, PATIENCE = 4, 10
# A short call is repeated for this long, and its best time counts.
REPEAT_SECONDS = 0.15
# Some peers store all pairs, and would take the machine down.
MOST_BYTES = 12 << 30
# Below this, starting a process hides the command's own time.
LEAST_FOR_COMMAND = 0.05


def _argument(word):
    return int(word) if word.isdigit() else word


def job_of(rows, job):
    name, *words = job.split()
    named = dict(word.split("=") for word in words if "=" in word)
    return getattr(calls, name)(rows, *(_argument(word) for word in words if "=" not in word), **named)


def apart(work):
    """What `work` gives in a forked process, or None if that is stopped or fails."""
    receiver, sender = get_context("fork").Pipe(False)
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
            sender.send(work())
        except Exception:
            traceback.print_exc(-1)
        finally:
            os._exit(0)
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        os.waitpid(child, 0)


def seconds(call, limit):
    """The best time of a call. The process ends if one takes much longer than `limit`."""
    times = []
    while sum(times) < REPEAT_SECONDS or (len(times) < 2 and sum(times) < 1):
        signal.setitimer(signal.ITIMER_REAL, limit + REPEAT_SECONDS)
        started = perf_counter()
        call()
        times.append(perf_counter() - started)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return min(times)


def command_seconds(binary, command, rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("rows.npz" if sp.issparse(rows) else "rows.npy")
        sp.save_npz(path, rows, compressed=False) if sp.issparse(rows) else np.save(path, rows)
        words = [binary, *command.split(), path, "-q", "-o", f"{folder}/out.npy"]
        return apart(lambda: seconds(lambda: subprocess.run(words, check=True), PATIENCE)) or np.inf


def run(description, job, options):
    """Prints one case, and gives the ratios through Python and through the command."""
    rows = shapes.make(description, options.seed)

    def measure_ours():
        command, call, peers = job_of(rows, job)
        return command, list(peers), seconds(call, PATIENCE)

    command, peers, ours = apart(measure_ours) or (None, [], np.inf)
    best, fastest = MARGIN * min(ours, PATIENCE), "(stopped)"
    for peer in peers:
        theirs = apart(lambda peer=peer, limit=best: seconds(job_of(rows, job)[2][peer], limit))
        if theirs is not None and (theirs < best or fastest == "(stopped)"):
            best, fastest = theirs, peer
    ratios = [best / ours]
    line = f"{description:22} {job:32} {ours:8.4f} s  {fastest:18} {best:8.4f} s {ratios[0]:7.2f}x"
    if options.ryvas and command:
        whole = command_seconds(options.ryvas, command, rows)
        line += f"  command {whole:.4f} s"
        ratios += [best / whole] * (best >= LEAST_FOR_COMMAND and fastest != "(stopped)")
    print(line, flush=True)
    return min(ratios), line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for `INPUT: JOB`")
    parser.add_argument("--ryvas", type=Path, help="our binary; without it only Python is timed")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    chosen = [case for case in CASES if re.search(options.pattern, ": ".join(case))]
    if not chosen:
        parser.error("no case matches")
    results = sorted(run(*case, options) for case in chosen)
    ratios = np.array([ratio for ratio, _ in results])
    print("\nThe worst:", *(line for _, line in results[:10]), sep="\n")
    print(f"{len(ratios)} cases, median {np.median(ratios):.1f}x, {(ratios < 1).sum()} under 1")
    return int(ratios[0] < 1)


if __name__ == "__main__":
    sys.exit(main())
