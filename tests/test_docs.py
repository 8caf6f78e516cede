"""The documents' programs work, and the reference is complete. A `viz` fence holds a whole program."""

import re

import numpy as np
import pytest

import vocabulary
from support import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
REFERENCE = (ROOT / "docs/language.md").read_text("utf-8")

PROGRAM = re.compile(r"^```viz\n(?P<source>(?:(?!```).*\n)*)```\n(?:\s*```text\n(?P<text>(?:(?!```).*\n)*)```)?", re.M)
FENCED = re.compile(r"^```.*?^```", re.M | re.S)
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


def code_in(text):
    """What stands between backquotes, apart from fenced blocks."""
    return " ".join(re.findall(r"`([^`]+)`", FENCED.sub("", text))).replace("\\|", "|")


def missing(names, text):
    code = code_in(text)
    words = set(re.findall(r"\w+", code))
    return sorted(name for name in names if name not in (words if name[0].isalpha() else code))


def test_the_reference_has_every_construct():
    assert {"foreach", "initially", "where"} <= vocabulary.keywords()
    assert {"⊛", "∇×", "..", "<<"} <= vocabulary.operators()
    assert missing(vocabulary.keywords() | vocabulary.operators(), REFERENCE) == []
    assert {"as", "into"} <= vocabulary.modifiers()
    assert [name for name in vocabulary.modifiers() if f".{name}(" not in code_in(REFERENCE)] == []
    listed = re.search(r"These words are reserved:\s*```([^`]*)", REFERENCE)[1]
    assert set(listed.split()) == vocabulary.reserved_words()


def test_the_reference_has_every_built_in():
    names = vocabulary.built_ins() | vocabulary.declared_in(vocabulary.prelude_files())
    assert {"atan2", "c4hexic", "clerp", "scan", "Cell", "TETRA"} <= names
    assert missing(names, REFERENCE) == []


@pytest.mark.parametrize("module", sorted(vocabulary.modules()))
def test_a_modules_page_has_all_that_it_declares(module):
    """Its page is one that the reference links to, and that says how to import it."""
    linked = [ROOT / "docs" / name for name in re.findall(r"\]\(([\w-]+\.md)", REFERENCE)]
    text = "".join(page for path in linked if f'import "{module}";' in code_in(page := path.read_text("utf-8")))
    assert text
    assert missing(vocabulary.modules()[module], text) == []


def test_the_manual_has_every_option(viz):
    helps = [viz.command("--help").stdout, viz.compile("main { }").run("--help").stdout]
    options = set(re.findall(r"--[a-z][\w-]*", "".join(helps)))
    assert {"--lanes", "--nworkers"} <= options
    assert options - set(re.findall(r"--[\w-]+", (ROOT / "docs/command-line.md").read_text("utf-8"))) == set()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`]+`", "", FENCED.sub("", page.read_text("utf-8")))
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose):
        file, _, anchor = link.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def test_links_lead_somewhere_and_reach_everything():
    links = {link for page in [*PAGES, *ROOT.glob("*/README.md")] for link in links_of(page)}
    assert [link for link in links if not link[0].exists() or (link[1] and link[1] not in anchors_of(link[0]))] == []
    assert set(ROOT.glob("docs/images/*")) - {path for path, _ in links} == set()
    assert set(ROOT.glob("docs/*.md")) - {path for path, _ in links_of(ROOT / "README.md")} == set()


def test_every_limit_is_stated():
    limits = re.findall(r"MAX_\w+ = (\d+)", (vocabulary.FRONT_END / "limits.h").read_text("utf-8"))
    listed = re.findall(r"\| (\d+) \|$", (ROOT / "docs/limits.md").read_text("utf-8").replace(",", ""), re.M)
    assert limits
    assert all(listed.count(limit) >= limits.count(limit) for limit in limits)
