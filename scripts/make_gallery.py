"""The work of scripts/gallery.

An example opens with a comment. Its first paragraph is the caption, and its indented lines are shell commands for the
root of the checkout. The last picture that they write is the example's. A file with no commands is a helper, which
another example must run or import.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
IMAGES = ROOT / "docs/images"
COLUMNS = 4
# Ranks use this machine's memory alone, whoever starts them, and however few cores it has.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}

# An example comes under the first heading whose pattern is in its path or its text.
HEADINGS = {
    "Large data": r"\Alarge/",
    "In another program": r"\Aembedding/",
    "Meshes": r'^import "filters"',
    "Volume rendering": r'^import "(stage|render)"',
    "Strands": r"^strand ",
    "Pipelines": "",
}
ORDER = ["Volume rendering", "Pipelines", "Strands", "Meshes", "Large data", "In another program"]

INTRODUCTION = """\
<!-- scripts/gallery --docs writes this page, from the comment that opens each example. -->

# Gallery

The examples make their own data. The commands are for the root of the checkout, with `build/bin` on the `PATH`, and
`scripts/gallery` runs them all. `vizc view` in place of `vizc run` [shows any of them live](../docs/viewer.md), and
`vizc run PROGRAM --help` lists its inputs.
"""


@dataclass(frozen=True)
class Example:
    path: str  # within examples/
    text: str
    caption: str
    commands: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[0].replace("/", "-")

    @property
    def heading(self) -> str:
        return next(title for title, mark in HEADINGS.items() if re.search(mark, f"{self.path}\n{self.text}", re.M))

    @property
    def written(self) -> set[str]:
        return set(re.findall(r" -o\S* (\S+)", " ".join(self.commands)))

    def reads_from(self, other: "Example") -> set[str]:
        return (set(" ".join(self.commands).split()) - self.written) & other.written

    def uses(self, helper: "Example") -> bool:
        return f'import "{Path(helper.path).stem}"' in self.text or f"examples/{helper.path}" in " ".join(self.commands)

    def thumbnail(self, width: int) -> str:
        return f'<img src="../docs/images/{self.name}.png" alt="{self.name}" width="{width}">'


def read_example(path: Path) -> Example:
    text = path.read_text("utf-8")
    header = [line[3:] for line in takewhile(lambda line: line[:2] in ("//", "/*", " *"), text.splitlines())]
    commands = tuple(line.strip() for line in header if line.startswith("    "))
    return Example(str(path.relative_to(EXAMPLES)), text, " ".join(takewhile(bool, header)), commands)


def find_examples() -> list[Example]:
    examples = [read_example(path) for path in sorted(EXAMPLES.rglob("*")) if path.suffix in (".viz", ".c")]
    for example in examples:
        if not example.commands and not any(other.uses(example) for other in examples):
            sys.exit(f"examples/{example.path} needs commands that make its picture, as in the header of lic.viz")
    return examples


def run_example(example: Example, vizc: Path, folder: Path) -> Path:
    def pictures() -> set[tuple[int, Path]]:
        return {(path.stat().st_mtime_ns, path) for path in folder.iterdir() if path.suffix in (".png", ".ppm")}

    before = pictures()
    for command in example.commands:
        print(command, flush=True)
        environment = os.environ | MPI_SETTINGS | {"PATH": f"{vizc.parent}:{os.environ['PATH']}"}
        if subprocess.run(command, shell=True, cwd=folder, env=environment, stdin=subprocess.DEVNULL).returncode:
            sys.exit(f"A command of examples/{example.path} failed")
    if pictures() == before:
        sys.exit(f"The commands of examples/{example.path} write no picture")
    return max(pictures() - before)[1]


def overview(shown: list[Example]) -> str:
    cells = [f"[{example.thumbnail(160)}](#{example.name})<br>{example.name}" for example in shown]
    rows = [f"| {' | '.join(cells[i : i + COLUMNS])} |" for i in range(0, len(cells), COLUMNS)]
    return "\n".join(["| " * COLUMNS + "|", "|:-:" * COLUMNS + "|", *rows, ""])


def entry(example: Example, shown: list[Example]) -> str:
    needs = [
        f" It reads `{file}` from [{other.name}](#{other.name})."
        for other in shown
        for file in sorted(example.reads_from(other))
    ]
    commands = "\n".join(example.commands)
    return (
        f"### {example.name}\n\n{example.thumbnail(320)}\n\n"
        f"[{example.path}]({example.path}): {example.caption}{''.join(needs)}\n\n```sh\n{commands}\n```\n"
    )


def page(examples: list[Example]) -> str:
    shown = sorted((example for example in examples if example.commands), key=lambda each: ORDER.index(each.heading))
    parts = [INTRODUCTION, overview(shown)]
    for heading in dict.fromkeys(example.heading for example in shown):
        parts += [f"## {heading}\n", *(entry(example, shown) for example in shown if example.heading == heading)]
    helpers = "".join(f"| [{each.path}]({each.path}) | {each.caption} |\n" for each in examples if not each.commands)
    return "\n".join([*parts, f"## Helpers\n\n| File | What it is |\n|---|---|\n{helpers}"])


def photograph_viewer(vizc: Path, folder: Path) -> Path:
    sys.path.append(str(ROOT / "tests"))
    from viewing import Browser, Viewer

    arguments = ["examples/volume-render.viz", "-volume", "phantom.nrrd"]
    with Viewer(vizc, folder, arguments, {}) as viewer, Browser(folder) as browser:
        browser.resize(1100, 760)
        browser.open(viewer.url)
        browser.driver.save_screenshot(str(folder / "viewer.png"))
    return folder / "viewer.png"


def store_small_copy(picture: Path, name: str) -> None:
    png = subprocess.check_output(["pnmtopng", picture]) if picture.suffix == ".ppm" else picture.read_bytes()
    (IMAGES / f"{name}.png").write_bytes(subprocess.check_output(["pngquant", "--speed=1", "--nofs", "-"], input=png))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", action="store_true")
    parser.add_argument("vizc", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder: Path = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "examples").exists():
        (folder / "examples").symlink_to(EXAMPLES)

    examples = find_examples()
    sources = {each: [other for other in examples if each.reads_from(other)] for each in examples if each.commands}
    pictures = {
        each.name: run_example(each, options.vizc, folder) for each in TopologicalSorter(sources).static_order()
    }
    ((EXAMPLES if options.docs else folder) / "README.md").write_text(page(examples), "utf-8")
    if options.docs:
        for name, picture in (pictures | {"viewer": photograph_viewer(options.vizc, folder)}).items():
            store_small_copy(picture, name)
    print(f"The pictures are in {folder}")


if __name__ == "__main__":
    main()
