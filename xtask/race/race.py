#!/usr/bin/env python3
"""Race ryvas against the fastest peers on the same input, in one run.

ryvas is timed as a whole process, reading and writing included. A peer is timed on its call alone,
warmed up, with the input already in memory. Exits 1 unless every race reaches its goal, within its memory.
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import data
import numpy as np
from jobs import Timed

WARM_UP_ROWS = 5000
# A machine that pins OpenBLAS to an older processor would slow the peers.
UNPINNED = {
    name: value for name, value in os.environ.items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
}


def run_peer(job, peer, path, out):
    """Runs in a process of its own, so that peers share no thread pool and no peak memory."""
    rows, call = data.load(path), job.peers[peer]
    if not peer.startswith("R "):
        call(rows if path.suffix == ".graph" else rows[:WARM_UP_ROWS])
    started = perf_counter()
    answer = call(rows)
    if not isinstance(answer, Timed):
        answer = Timed(answer, perf_counter() - started)
    np.save(out, np.asarray(answer.result))
    print(answer.seconds)


def measure(command, folder):
    """Wall seconds, peak MiB and output of a command."""
    started = perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], cwd=folder, env=UNPINNED, capture_output=True, text=True
    )
    seconds = perf_counter() - started
    if done.returncode:
        raise RuntimeError(" ".join(done.stderr.strip().splitlines()[-4:-1]))
    return seconds, int(done.stderr.split()[-1]) / 1024, done.stdout


def make_input(name, race, options):
    folder = options.cache / f"{name}-{options.seed}-{options.scale}"
    marker = folder / "ready"
    if not marker.exists():
        folder.mkdir(parents=True, exist_ok=True)
        shape = {**race.shape, "n": int(race.shape["n"] * options.scale)}
        path = race.make(folder, np.random.default_rng(options.seed), **shape)
        if race.job.prepare:
            race.job.prepare(folder, data.load(path))
        marker.write_text(path.name)
    return folder / marker.read_text()


def run(name, race, options):
    """Prints each runner.

    Returns the fastest good peer's time over ours (0 if our result is not good), and our peak MiB.
    """
    job, path = race.job, make_input(name, race, options)
    rows, out = data.load(path), path.parent / "result.npy"
    reference, fastest = None, np.inf

    def judge(runner, seconds, peak):
        nonlocal reference
        result = np.load(out)
        out.unlink()
        reference = result if reference is None else reference
        quality = job.quality(rows, result, reference)
        good = quality >= job.floor
        print(
            f"{name:16} {runner:19} {seconds:7.2f} s {peak:7.0f} MiB ",
            f"quality {quality:.4f}{'' if good else ' (too low)'}",
            flush=True,
        )
        return good

    for peer in job.peers:
        try:
            _, peak, said = measure(
                [sys.executable, __file__, name, "--races", options.races, "--peer", peer, "--input", path],
                path.parent,
            )
        except RuntimeError as error:
            if reference is None:
                raise
            print(f"{name:16} {peer:19} failed: {error}")
            continue
        seconds = float(said.split()[-1])
        if judge(peer, seconds, peak):
            fastest = min(fastest, seconds)
    if not options.ryvas:
        return 0.0, 0.0
    command = [
        options.ryvas.resolve(),
        *job.command.format(input=path, folder=path.parent).split(),
        "-o",
        out,
    ]
    try:
        seconds, peak, _ = min(measure(command, path.parent) for _ in range(2))
    except RuntimeError as error:
        print(f"{name:16} {'ryvas':19} failed: {error}")
        return 0.0, 0.0
    return fastest / seconds if judge("ryvas", seconds, peak) and fastest < np.inf else 0.0, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="races, or the starts of their names (default: all)")
    parser.add_argument("--ryvas", type=Path, help="our binary; without it only the peers run")
    parser.add_argument("--goal", type=float, help="one ratio for all races, in place of their own")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of rows")
    parser.add_argument(
        "--races", type=lambda path: Path(path).resolve(), default=Path(__file__).with_name("races.py")
    )
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "ryvas-races")
    parser.add_argument("--list", action="store_true", help="name each race's peers, and run nothing")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    parser.add_argument("--input", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    races = runpy.run_path(str(options.races))["RACES"]
    if options.peer:
        return run_peer(races[options.names[0]].job, options.peer, options.input, "result.npy")
    chosen = [name for name in races if name.startswith(tuple(options.names or [""]))]
    if not chosen:
        parser.error(f"no such race; there are: {', '.join(races)}")
    if options.list:
        for name in chosen:
            print(name, *races[name].job.peers, sep="\t")
        return 0
    results = {name: run(name, races[name], options) for name in chosen}
    if not options.ryvas:
        return 0
    missed = []
    for name, (ratio, peak) in results.items():
        goal, bound = options.goal or races[name].goal, races[name].mib * max(options.scale, 1)
        print(f"{name:16} {ratio:6.2f}x of {goal:g}x {peak:7.0f} of {bound:.0f} MiB")
        if ratio < goal or peak > bound:
            missed.append(name)
    mean = np.prod([ratio for ratio, _ in results.values()]) ** (1 / len(results))
    print(f"geometric mean {mean:.2f}x; missed: {', '.join(missed) or 'none'}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
