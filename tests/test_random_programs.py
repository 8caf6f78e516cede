"""A short round of random programs, and checks that the comparison can fail."""

import pytest

from random_programs.agreement import Build, builds_for, disagreement, lines_agree, shrink
from random_programs.generator import random_program


# The last has inner loops in the test of a leap.
@pytest.mark.parametrize("seed", [*range(18), 4862])
def test_every_build_of_a_random_program_agrees(viz, seed):
    assert disagreement(viz, random_program(seed), builds_for(seed)) is None


def test_only_marked_lines_may_differ_by_rounding():
    assert lines_agree("~{1.00001,nan}", "~{1,nan}") and lines_agree("{-0,2}", "{0,2}")
    for a, b in [("{1.00001}", "{1}"), ("~{1.1}", "~{1}"), ("~{nan}", "~{1}"), ("~{1,1}", "~{1}"), ("-0.5", "0.5")]:
        assert not lines_agree(a, b)


def test_a_difference_is_found_and_shrunk(viz):
    source = 'const int N;\nmain {\nprint("a");\nif (true) {\nprint(N);\n}\n}\n'
    builds = [Build("clang", (f"--CN={n}",), ()) for n in (1, 2)]
    assert disagreement(viz, source, builds)[0] == "different results"
    assert shrink(viz, source, builds) == "const int N;\nmain {\nprint(N);\n}\n"
