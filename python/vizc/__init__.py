"""Compiles Viz programs to modules, through vizc's cache.

    blur = vizc.compile_file("blur.viz")
    result = blur.run(picture=array).result

A module is what `vizc --python` writes. Compiling the same program again gives the same module.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._binding import Image, Mesh, Shape
else:

    def __getattr__(name: str) -> type:
        """Loads NumPy on first use, since the vizc command imports this package and needs none of it."""
        if name not in ("Image", "Mesh", "Shape"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("._binding", __name__), name)


__all__ = [
    "CompileError",
    "CompileWarning",
    "Image",
    "Mesh",
    "Shape",
    "compile_file",
    "compile_source",
    "find_compiler",
]

Constant = bool | int | float | str

_BUNDLED = Path(__file__).parent / "_prefix/bin/vizc"
_importing = threading.Lock()


class CompileError(Exception):
    """The program could not be compiled. The message is all that the compiler said."""


class CompileWarning(UserWarning):
    """What the compiler said of a program that it compiled."""


def find_compiler() -> Path:
    """The vizc in this package, else the one that $VIZC names, else the one on the PATH."""
    name = str(_BUNDLED) if _BUNDLED.exists() else os.environ.get("VIZC") or "vizc"
    found = shutil.which(name)
    if not found:
        raise CompileError(f"cannot find the compiler '{name}'; put vizc on the PATH, or name it in VIZC")
    return Path(found).absolute()


def compile_file(
    path: str | os.PathLike[str],
    *,
    double: bool = False,
    constants: Mapping[str, Constant] | None = None,
    flags: Sequence[str] = (),
) -> ModuleType:
    """The module of a program. `constants` are spelled as in source, and `flags` are any others of vizc's."""
    return _compile(Path(path), None, _flags(double, constants, flags))


def compile_source(
    source: str,
    *,
    double: bool = False,
    constants: Mapping[str, Constant] | None = None,
    flags: Sequence[str] = (),
) -> ModuleType:
    """As compile_file, for a program's text. It may import the modules in the working directory."""
    with tempfile.TemporaryDirectory(prefix="vizc-") as folder:
        # The path is part of the cache's key, so the compiler sees a relative one.
        program = Path("<source>.viz")
        Path(folder, program).write_text(source, "utf-8")
        for neighbour in Path.cwd().iterdir():
            if neighbour.name != program.name and (neighbour.suffix == ".viz" or neighbour.is_dir()):
                Path(folder, neighbour.name).symlink_to(neighbour)
        return _compile(program, folder, _flags(double, constants, flags))


def _flags(double: bool, constants: Mapping[str, Constant] | None, others: Sequence[str]) -> list[str]:
    settings = [
        f"--C{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in (constants or {}).items()
    ]
    return [*(["--double"] if double else []), *settings, *others]


def _compile(program: Path, folder: str | None, flags: Sequence[str]) -> ModuleType:
    environment = dict(os.environ)
    if environment.get("VIZC_CACHE"):
        environment["VIZC_CACHE"] = str(Path(environment["VIZC_CACHE"]).absolute())
    command = [str(find_compiler()), "--python", "--cached", *flags, "--", str(program)]
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    messages = process.stderr.decode(errors="replace").rstrip()
    if process.returncode != 0:
        raise CompileError(messages or f"vizc ended with status {process.returncode}")
    if messages:
        warnings.warn(messages, CompileWarning, stacklevel=3)
    return _import(Path(os.fsdecode(process.stdout.splitlines()[-1])))


def _import(package: Path) -> ModuleType:
    name = f"_viz_{package.name}"
    with _importing:
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, package / "__init__.py")
            assert spec and spec.loader
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]
