"""Runs a job of ../shared/bench/peers.py, in the virtual environment that has its libraries.

library_peer.py PEERS_PY JOB SHRINK input FILE               writes the job's input, and prints its peers' names
library_peer.py PEERS_PY JOB SHRINK PEER FILE THREADS RUNS   prints usr=SECONDS and summary=NUMBER

A peer whose result is an array also saves it, with numpy.save. The sides of the input are divided by SHRINK.
"""

import importlib
import sys
import time
from pathlib import Path
from typing import Any

import nrrd
import numpy as np

PATIENCE = 2.0  # seconds, after which a peer is not timed again


def load_peers(path: Path, shrink: int) -> Any:
    sys.path.append(str(path.parent))
    peers: Any = importlib.import_module(path.stem)
    peers.KEYS //= shrink**3
    # The jobs have their sides built in, so they are given smaller volumes for the sides that they ask for.
    sides = (peers.SIDE, peers.SMALL_SIDE)
    noisy, gyroid = ({side: make(side // shrink) for side in sides} for make in (peers.noisy, peers.gyroid))
    peers.noisy, peers.gyroid = noisy.get, gyroid.get
    return peers


def input_of(peers: Any, job: str) -> Any:
    if job in ("sort", "sort-real", "order", "scan"):
        return peers.keys("float32" if job == "sort-real" else "int32")
    if job == "render":
        return ((peers.gyroid(peers.SIDE) + 1.5) * 85).astype(np.uint8)
    if job == "label":
        return (peers.noisy(peers.SIDE) > 1).astype(np.uint8)
    if job == "distance":
        return (peers.gyroid(peers.SIDE) > peers.LEVEL).astype(np.uint8)
    return peers.noisy(peers.SMALL_SIDE if job == "bilateral" else peers.SIDE)


def time_peer(peers: Any, job: str, name: str, file: Path, runs: int) -> None:
    if name == "halide":
        trial = peers.Trial(getattr(importlib.import_module("halide_peer"), job)(input_of(peers, job)), peers.spread)
    else:
        trial = peers.JOBS[job][1][name]()
    result = trial.run()  # This run compiles, and touches the memory.
    print(f"summary={trial.summary(result)}")
    array = result[0] if isinstance(result, tuple) else result
    if isinstance(array, np.ndarray):
        np.save(file, array)
    times: list[float] = []
    while len(times) < runs and sum(times) < PATIENCE:
        del result  # off the clock
        start = time.perf_counter()
        result = trial.run()
        times.append(time.perf_counter() - start)
    print(f"usr={min(times)}")


def main() -> None:
    path, job, shrink, name, file, *counts = sys.argv[1:]
    peers = load_peers(Path(path), int(shrink))
    if name == "input":
        nrrd.write(Path(file), input_of(peers, job))
        print(*peers.JOBS[job][1])
    else:
        peers.threads, runs = map(int, counts)
        time_peer(peers, job, name, Path(file), runs)


if __name__ == "__main__":
    main()
