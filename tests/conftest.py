"""Fixtures for the tests that compile and run Viz programs. `support.py` has the classes behind them."""

import math
import random
from functools import cache
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "viewing")

from support import ROOT, Compiler  # noqa: E402
from viewing import Viewer  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--vizc", default=ROOT / "build/bin/vizc", type=Path, help="the compiler to test")
    parser.addoption("--device-target", choices=["cuda", "mock-device"], help="build programs for this accelerator")
    parser.addoption("--ranks", type=int, default=0, help="build programs for MPI, and run them on so many ranks")
    parser.addoption("--program-arguments", default="", help="give every program these arguments")
    parser.addoption("--sample", action="store_true", help="run a third of each test's variants, and no heavy test")
    parser.addoption("--full", action="store_true", help="ignore --sample")


def pytest_collection_modifyitems(config, items):
    """The sample is the same each time. Every third variant could miss all the values of one parameter."""
    if not config.getoption("sample") or config.getoption("full"):
        return
    variants = {}
    for item in items:
        if not item.get_closest_marker("heavy"):
            variants.setdefault(item.nodeid.partition("[")[0], []).append(item)
    chosen = {item for each in variants.values() for item in random.Random(0).sample(each, math.ceil(len(each) / 3))}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]


def compiler_in(config, folder):
    option = config.getoption
    arguments = tuple(option("program_arguments").split())
    return Compiler(option("vizc").resolve(), folder, option("device_target"), option("ranks"), arguments)


@pytest.fixture
def viz(pytestconfig, tmp_path):
    """The compiler, working in a folder of this test's own."""
    return compiler_in(pytestconfig, tmp_path)


@pytest.fixture(scope="module")
def module_viz(pytestconfig, tmp_path_factory):
    """The compiler, for fixtures that build a program once for several tests."""
    return compiler_in(pytestconfig, tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="module")
def copier(module_viz):
    """By the name of a type, a program that writes its input `a` as its output `b`."""
    return cache(lambda kind: module_viz.compile(f"input {kind} a; output {kind} b; main {{ b = a; }}"))


@pytest.fixture
def volume(copier):
    return copier("image(3)[]")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "in.nrrd"


@pytest.fixture(scope="module")
def view(module_viz):
    """Starts `vizc view` with some arguments in a folder. The module's tests share a cache."""
    if not (module_viz.path.parent.parent / "libexec/vizc-view").exists():
        pytest.skip("this build has no viewer")
    environment = {"VIZC_CACHE": module_viz.folder / "cache"}
    return lambda folder, *arguments: Viewer(module_viz.path, folder, arguments, environment)
