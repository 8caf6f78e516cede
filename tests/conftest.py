"""Fixtures for the tests that compile and run Viz programs. `support.py` has the classes behind them."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "viewing")

from support import ROOT, SANITIZER_SETTINGS, Compiler  # noqa: E402
from viewing import Viewer  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--vizc", default=ROOT / "build/bin/vizc", type=Path, help="the compiler to test")
    parser.addoption("--device-target", choices=["cuda", "mock-device"], help="build programs for this accelerator")
    parser.addoption("--ranks", type=int, default=0, help="build programs for MPI, and run them on so many ranks")
    parser.addoption("--program-arguments", default="", help="give every program these arguments")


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
def view(module_viz):
    """Starts `vizc view` with some arguments in a folder. The module's tests share a cache."""
    if not (module_viz.path.parent.parent / "libexec/vizc-view").exists():
        pytest.skip("this build has no viewer")
    environment = SANITIZER_SETTINGS | {"VIZC_CACHE": module_viz.folder / "cache"}
    return lambda folder, *arguments: Viewer(module_viz.path, folder, arguments, environment)
