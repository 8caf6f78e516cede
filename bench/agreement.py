"""The ways in which two results can be said to agree. A NaN agrees with nothing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from nrrd import Reals


@dataclass(frozen=True)
class Verdict:
    agrees: bool
    detail: str = ""

    def __and__(self, other: "Verdict") -> "Verdict":
        return Verdict(self.agrees and other.agrees, f"{self.detail}; {other.detail}")


def same_bits(first: Path, second: Path) -> Verdict:
    return Verdict(first.read_bytes() == second.read_bytes())


def close_number(what: str, actual: float, expected: float, tolerance: float) -> Verdict:
    agrees = abs(actual - expected) <= tolerance * abs(expected)
    return Verdict(agrees, f"{what} {actual:.6g}" + ("" if agrees else f", not {expected:.6g}"))


def close_arrays(actual: Reals, expected: Reals, tolerance: float) -> Verdict:
    """The tolerance is relative to the largest number."""
    if actual.shape != expected.shape:
        return Verdict(False, f"sizes {actual.shape[::-1]}, not {expected.shape[::-1]}")
    error = float(np.abs(actual - expected).max() / np.abs(expected).max())
    return Verdict(error <= tolerance, f"error {error:.1e}")


def equal_arrays(actual: Reals, expected: Reals) -> Verdict:
    if actual.shape != expected.shape:
        return Verdict(False, f"sizes {actual.shape[::-1]}, not {expected.shape[::-1]}")
    count = int(np.count_nonzero(actual != expected))
    return Verdict(count == 0, f"{count} of {actual.size} differ")


def close_pictures(actual: Reals, expected: Reals, tolerance: float, strays: int, stray_tolerance: float) -> Verdict:
    """As `close_arrays`, but `strays` pixels may differ by up to `stray_tolerance`."""
    overall = close_arrays(actual, expected, stray_tolerance)
    if not overall.agrees:
        return overall
    beyond = np.abs(actual - expected) > tolerance * np.abs(expected).max()
    count = int(beyond.reshape(*actual.shape[:2], -1).any(axis=2).sum())
    return overall & Verdict(count <= strays, f"pixels beyond {tolerance:.1e}: {count}")


def close_points(actual: Reals, expected: Reals, distance: float, strays: int) -> Verdict:
    """The counts differ by `strays` at most, and all but that many points lie within `distance` of an expected one."""
    counts = f"{len(actual)} points against {len(expected)}"
    if abs(len(actual) - len(expected)) > strays:
        return Verdict(False, counts)

    # Lists in the same order pair up by a small shift, which leaves few points for the full search.
    unpaired = np.ones(len(actual), bool)
    for shift in range(-2 * strays, 2 * strays + 1):
        partners = expected.take(np.arange(len(actual)) + shift, axis=0, mode="clip")
        unpaired &= ~(np.linalg.norm(actual - partners, axis=1) <= distance)
    far = 0
    for point in actual[unpaired]:
        far += not np.linalg.norm(expected - point, axis=1).min() <= distance
        if far > strays:
            return Verdict(False, f"{counts}, over {strays} of them astray")
    return Verdict(True, f"{counts}, {far} astray")
