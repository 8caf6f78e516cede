"""Compares the results of many random programs. In tests/: python3 -m random_programs FIRST COUNT"""

import argparse
import sys
import tempfile
from pathlib import Path

from support import ROOT, Compiler

from .agreement import builds_for, disagreement, shrink
from .generator import random_program

parser = argparse.ArgumentParser(prog="python3 -m random_programs", description=__doc__)
parser.add_argument("first", type=int, help="the first seed")
parser.add_argument("count", type=int, help="how many seeds")
parser.add_argument("--vizc", type=Path, default=ROOT / "build/bin/vizc", help="the compiler to test")
parser.add_argument("--shrink", action="store_true", help="print a short form of each program that fails")
parser.add_argument("--show", action="store_true", help="only print the programs")
options = parser.parse_args()

failures = 0
for seed in range(options.first, options.first + options.count):
    source, builds = random_program(seed), builds_for(seed)
    if options.show:
        print(source)
        continue
    with tempfile.TemporaryDirectory() as folder:
        viz = Compiler(options.vizc.resolve(), Path(folder))
        found = disagreement(viz, source, builds)
        failures += bool(found)
        print(f"seed {seed}:", "\n".join(found or ["agrees"]), flush=True)
        if found and options.shrink:
            print(shrink(viz, source, builds), flush=True)
sys.exit(1 if failures else 0)
