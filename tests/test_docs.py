"""The documents' programs work, and the reference is complete. A `viz` fence holds a whole program."""

import re

import numpy as np
import pytest

from support import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
REFERENCE = (ROOT / "docs/language.md").read_text("utf-8")
FRONT_END = ROOT / "compiler/frontend"

PROGRAM = re.compile(r"^```viz\n(?P<source>(?:(?!```).*\n)*)```\n(?:\s*```text\n(?P<text>(?:(?!```).*\n)*)```)?", re.M)
IMAGE_INPUT = re.compile(r"input image\((\d)\)\[([\d,]*)\] (\w+)")


def programs():
    for page in PAGES:
        content = page.read_text("utf-8")
        for found in PROGRAM.finditer(content):
            line = content.count("\n", 0, found.start()) + 1
            yield pytest.param(found["source"], found["text"], id=f"{page.name}:{line}")


def blob(dimension, shape):
    """Stands for the reader's own image: it falls from 1 in the middle to 0 at the edges."""
    distance = np.linalg.norm(np.indices([17] * dimension) - 8, axis=0)
    values = np.clip(1 - distance / 8, 0, 1).astype(np.float32)
    return np.stack([values] * np.prod(shape), -1) if shape else values


@pytest.mark.parametrize(("source", "text"), list(programs()))
def test_a_program_prints_what_its_page_shows(viz, source, text):
    images = {
        name: blob(int(dimension), [int(size) for size in shape.split(",") if size])
        for dimension, shape, name in IMAGE_INPUT.findall(source)
    }
    # An image serves as a uniform mesh.
    run = viz.run(source, **images, **{name: blob(3, []) for name in re.findall(r"input mesh (\w+)", source)})
    if text is None:
        assert run.stdout or run.files()
    else:
        assert run.stdout == text


def table_names(pattern):
    """The strings that open the rows of tables in the front end."""
    return {name for file in FRONT_END.glob(pattern) for name in re.findall(r'\{"([^"]+)", ', file.read_text("utf-8"))}


def test_the_reference_names_every_built_in():
    files = [ROOT / "stdlib/prelude.viz", ROOT / "stdlib/primitives.viz", *ROOT.glob("stdlib/meshes/*.viz")]
    library = "".join(file.read_text("utf-8") for file in files)
    names = table_names("builtins_*.c") | table_names("signatures.c")
    names |= set(re.findall(r"^function \S+ (\w+)\(", library, re.M))
    names = {name for name in names if not name.startswith("_")}  # private to stdlib/
    assert {"atan2", "⊛", "c4hexic", "clerp", "scan"} <= names
    code = " ".join(re.findall(r"`([^`\n]+)`", REFERENCE))
    words = set(re.findall(r"\w+", code))
    assert [name for name in names if name not in (words if name[0].isalpha() else code)] == []


def test_every_limit_is_stated():
    limits = re.findall(r"MAX_\w+ = (\d+)", (FRONT_END / "limits.h").read_text("utf-8"))
    listed = re.findall(r"\| (\d+) \|$", (ROOT / "docs/limits.md").read_text("utf-8").replace(",", ""), re.M)
    assert limits
    assert all(listed.count(limit) >= limits.count(limit) for limit in limits)
