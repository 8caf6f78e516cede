"""Tables of expressions and their values, checked wherever an expression can be computed.

A claim is `EXPRESSIONS => TEXT`, the text that `print` must give, or `EXPRESSIONS ~> PYTHON`, whose numbers it must
come close to. It is computed three times: as it stands, so that the compiler folds it; on the host, with every number
hidden from the compiler; and in strands, where the compiler takes those numbers to differ by lane.
"""

import math
import re
import textwrap
from dataclasses import dataclass

import numpy as np
import pytest

STRANDS = 19  # a whole packet and part of another

# A number that must stay a literal is matched with its surroundings, and only any other is in the group.
NUMBER = re.compile(
    r'"(?:\\.|[^"\\])*"|(?:identity|zeros|nan)\[[\d,]*\]|[^\W\d][\w\']*|#\d+|(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)'
)
CLAIM = re.compile(r"(\S.*?)\s+([=~]>) (.*)")
PRINTED_NUMBER = re.compile(r"-?(?:inf|nan|\d[\d.]*(?:e[-+]\d+)?)")


@dataclass(frozen=True)
class Dialect:
    file: str
    first_line: str
    global_update: str
    create: str
    flags: tuple[str, ...] = ()

    @property
    def tolerance(self):
        return 1e-11 if "--double" in self.flags else 2e-5


VERSION_1 = Dialect("prog.diderot", "", "global", "initially [ {} ];")
VERSION_2 = Dialect("prog.viz", "#version 2.0", "update", "create_array {{ {} }}", ("--lanes=1",))
VIZ = Dialect("prog.viz", "", "update", "create_array {{ {} }}")
VIZ_WIDE = Dialect("prog.viz", "", "global", "initially [ {} ];", ("--double", "--long-int"))

in_every_dialect = pytest.mark.parametrize("dialect", [VERSION_1, VERSION_2, VIZ_WIDE], ids=["1.0", "2.0", "wide"])
at_both_widths = pytest.mark.parametrize("flags", [[], ["--lanes=1"]], ids=["native", "scalar"])


def lines(text):
    """Text that is indented in a test, as a program prints it."""
    return textwrap.dedent(text).lstrip("\n")


def hide_numbers(expression):
    return NUMBER.sub(lambda found: f"({found[1]} * one)" if found[1] else found[0], expression)


def program_for(expressions, dialect, declarations):
    plain = "\n".join(f'print({expression}, "\\n");' for expression in expressions)
    hidden = "\n".join(f'print({hide_numbers(expression)}, "\\n");' for expression in expressions)
    return f"""{dialect.first_line}
        input int one = 1;
        {declarations}
        strand claimant(int one) {{ update {{ {hidden} stabilize; }} }}
        {dialect.global_update} {{ {hidden} {plain} }}
        {dialect.create.format(f"claimant(one + i * (one - 1)) | i in 1..{STRANDS}")}
    """


def holds(relation, expected, printed, tolerance, names):
    if relation == "=>":
        return printed == expected
    wanted = np.concatenate([np.ravel(part) for part in eval(f"[{expected}]", vars(math) | {"np": np} | names)])
    found = np.array([float(number) for number in PRINTED_NUMBER.findall(printed)])
    return found.shape == wanted.shape and np.allclose(found, wanted, tolerance, tolerance, equal_nan=True)


def check_claims(viz, dialect, table, declarations="", names=None, **inputs):
    """`names` are for the Python on the right of `~>`."""
    claims = CLAIM.findall(table)
    assert not CLAIM.sub("", table).strip()
    source = program_for([claim[0] for claim in claims], dialect, declarations)
    printed = viz.compile(source, *dialect.flags, name=dialect.file).run(**inputs).stdout.splitlines()
    places = ["in a strand"] * STRANDS + ["on the host", "as a constant"]
    assert len(printed) == len(places) * len(claims)
    failures = {
        f"{expression} {relation} {expected}, but {place} it is {text}"
        for number, place in enumerate(places)
        for (expression, relation, expected), text in zip(claims, printed[number * len(claims) :], strict=False)
        if not holds(relation, expected, text, dialect.tolerance, names or {})
    }
    assert not failures, "\n".join(sorted(failures))
