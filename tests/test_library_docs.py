"""The code in docs/embedding.md, and with it the examples in examples/embedding."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from libraries import is_sanitized

from support import ROOT, execute

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/embedding.md").read_text(), re.MULTILINE | re.DOTALL)


def read_frames(folder):
    """The pictures that have just been written, which it removes."""
    paths = sorted(folder.glob("waves-*.ppm"))
    frames = [np.frombuffer(path.read_bytes().partition(b"\n")[2], np.uint8).reshape(400, 400, 3) for path in paths]
    for path in paths:
        path.unlink()
    return np.array(frames, int)


def test_the_page_does_what_it_says(viz):
    if is_sanitized(viz):
        pytest.skip("the page's host programs cannot load a sanitized library")
    for name in "examples", "python":
        (viz.folder / name).symlink_to(ROOT / name)
    environment = {
        "PATH": os.pathsep.join([str(viz.path.parent), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "VIZC": "",
        "VIZC_CACHE": viz.folder / "cache",
        "PYTHONPATH": "python",
        "PYTHONDONTWRITEBYTECODE": 1,
    }
    films = []
    for language, text in BLOCKS:
        if language == "console":
            for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                assert execute(["sh", "-c", command], viz.folder, b"", environment).succeeded().stdout == expected
                films += [frames] if len(frames := read_frames(viz.folder)) else []
        elif language == "python":
            printed = execute([sys.executable, "-c", text], viz.folder, b"", environment).succeeded().stdout
            assert printed.splitlines() == re.findall(r"^# (.*)", text, re.MULTILINE)
        else:
            (viz.folder / text.split()[1]).write_text(text)

    from_c, from_python = films
    assert from_c.shape == (4, 400, 400, 3) and np.abs(from_c - from_python).max() <= 1
    warm, cool = (np.count_nonzero(from_c[..., a] > from_c[..., b] + 40, axis=(1, 2)) for a, b in [(0, 2), (2, 0)])
    assert warm[0] > 100 and cool[0] > 100 and np.all(np.diff(warm + cool) > 0)
