"""Builds a program in two ways that must give the same results, and shrinks one whose results differ."""

import math
import random
import re
from dataclasses import dataclass

from support import execute

NUMBER = re.compile(r"-?(?:inf|nan|[\d.]+(?:e[-+]\d+)?)")
NEGATIVE_ZERO = re.compile(r"-0\b(?!\.)")
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Build:
    compiler: str
    flags: tuple[str, ...]
    arguments: tuple[str, ...]

    def __str__(self):
        return f"CC={self.compiler} vizc run {' '.join(self.flags)} PROGRAM {' '.join(self.arguments)}"


def builds_for(seed):
    """They differ in their width or device, their passes and their threads, and often in their C compiler."""
    chance = random.Random(f"builds {seed}")
    precision = tuple(flag for flag in ["--double", "--long-int"] if chance.random() < 0.2)
    widths = chance.sample(["--lanes=1", "--lanes=4", "--lanes=8", "--lanes=16", "--target=mock-device"], 2)
    compilers = chance.sample(["clang", chance.choice(["clang", "gcc"])], 2)
    passes = [(), chance.choice([(), ("--skip-pass=all",), ("--skip-pass=all",)])]
    threads = chance.sample([("-n", "1"), ("-n", chance.choice("235"), "--blocks", chance.choice("113"))], 2)
    return [Build(compilers[i], (*precision, widths[i], *passes[i]), threads[i]) for i in range(2)]


def are_close(a, b):
    if math.isnan(a) or math.isnan(b):
        return math.isnan(a) and math.isnan(b)
    return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def lines_agree(a, b):
    """A line that starts with ~ holds rounded numbers. The sign of a zero may depend on the order of a sum."""
    if a.startswith("~") and NUMBER.sub("", a) == NUMBER.sub("", b):
        return all(are_close(float(x), float(y)) for x, y in zip(NUMBER.findall(a), NUMBER.findall(b), strict=True))
    return NEGATIVE_ZERO.sub("0", a) == NEGATIVE_ZERO.sub("0", b)


def disagreement(viz, source, builds):
    """What is wrong, as a kind and its details; or None."""
    texts = []
    for build in builds:
        made = viz.command("--exec", "--verify-ir", *build.flags, viz.write(source), "-o", "prog", CC=build.compiler)
        if made.status != 0:
            return f"no build, status {made.status}", f"{build}\n{made.stderr[:2000]}"
        run = execute([viz.folder / "prog", *build.arguments], viz.folder)
        is_fault = run.status == 1 and re.search(r"prog\.viz:\d+: .*(out of range|by zero)", run.stderr)
        if run.status != 0 and not is_fault:
            return f"no run, status {run.status}", f"{build}\n{run.stderr[:2000]}"
        texts.append([*run.stdout.splitlines(), f"status {run.status}: {run.stderr}"])
    for a, b in zip(*texts, strict=False):
        if not lines_agree(a, b):
            return "different results", f"{builds[0]}\n{a[:600]}\n{builds[1]}\n{b[:600]}"
    return None


def statement_end(lines, start):
    """Just past the line that closes the braces which this one opens."""
    depth = 0
    for at in range(start, len(lines)):
        depth += lines[at].count("{") - lines[at].count("}")
        if depth <= 0:
            return at + 1
    return len(lines)


def shrink(viz, source, builds):
    """Drops each statement, or its braces, if the same kind of fault remains. A statement's users come after it."""
    kind, lines = disagreement(viz, source, builds)[0], source.splitlines()
    for start in reversed(range(len(lines))):
        end = statement_end(lines, start)
        for kept in [[], lines[start + 1 : end - 1]][: 1 + (end - start > 2)]:
            shorter = lines[:start] + kept + lines[end:]
            found = disagreement(viz, "\n".join(shorter), builds)
            if found and found[0] == kind and not re.search(r"prog\.viz:\d+:\d+: error: (?!internal)", found[1]):
                lines = shorter
                break
    return "\n".join(lines) + "\n"
