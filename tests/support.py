"""Compiling and running Viz programs, and the files that they read and write.

    def test_squares(viz):
        program = viz.compile(SOURCE, "--lanes=4")
        run = program.run("-n", 2, count=5, eye=[1, 2, 3], img=np.ones((4, 3), np.uint8))
        assert run["square"].tolist() == [0, 1, 4, 9, 16]
        assert run.stdout == ""
        assert "out of range" in program.fail(count=9)

An array has a NRRD's axes in reverse: `a[z, y, x, component]`.
"""

import gzip
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT = 300
# Quiet, on this machine's memory alone, and with more ranks than cores.
MPIRUN = (
    "mpirun",
    "--quiet",
    "--oversubscribe",
    "--allow-run-as-root",
    "--mca",
    "pml",
    "ob1",
    "--mca",
    "btl",
    "self,vader",
)

NRRD_TYPES = {
    "int8": "signed char",
    "uint8": "unsigned char",
    "int16": "short",
    "uint16": "unsigned short",
    "int32": "int",
    "uint32": "unsigned int",
    "int64": "long long int",
    "uint64": "unsigned long long int",
    "float32": "float",
    "float64": "double",
}


def vectors(*rows):
    """Rows of numbers as a header spells them. None is an axis that is not in space."""
    return " ".join("none" if row is None else f"({','.join(repr(float(x)) for x in row)})" for row in rows)


def nrrd_header(array, **fields):
    """An underscore in a field's name stands for a space."""
    standard = {
        "type": NRRD_TYPES[array.dtype.name],
        "dimension": array.ndim,
        "sizes": " ".join(map(str, reversed(array.shape))),
        "endian": "big" if array.dtype.byteorder == ">" else "little",
        "encoding": "raw",
    }
    lines = [f"{name.replace('_', ' ')}: {value}\n" for name, value in (standard | fields).items()]
    return f"NRRD0005\n{''.join(lines)}".encode()


def write_nrrd(path, array, *, origin=None, directions=None, **fields):
    """Writes raw data, or gzip if `encoding` says so. `directions` has a row for each spatial axis, x first."""
    if directions is not None:
        component_axes = [None] * (array.ndim - len(directions))
        space = {} if "space" in fields else {"space_dimension": len(directions)}
        fields = space | fields | {"space_directions": vectors(*component_axes, *directions)}
    if origin is not None:
        fields = ({} if "space" in fields else {"space_dimension": len(origin)}) | fields
        fields["space_origin"] = vectors(origin)
    data = gzip.compress(array.tobytes()) if fields.get("encoding") == "gzip" else array.tobytes()
    Path(path).write_bytes(nrrd_header(array, **fields) + b"\n" + data)
    return path


def parse_nrrd(content):
    """The fields and the array of a raw NRRD."""
    header, _, data = content.partition(b"\n\n")
    lines = header.decode().splitlines()
    assert lines[0].startswith("NRRD")
    fields = dict(line.split(": ", 1) for line in lines[1:] if not line.startswith("#"))
    dtype = next(dtype for dtype, name in NRRD_TYPES.items() if name == fields["type"])
    return fields, np.frombuffer(data, dtype).reshape([int(size) for size in reversed(fields["sizes"].split())])


def read_nrrd(path):
    return parse_nrrd(Path(path).read_bytes())[1]


def read_nrrd_fields(path):
    return parse_nrrd(Path(path).read_bytes())[0]


def unfilter_png_row(kind, row, above, pixel_bytes):
    for i, up in enumerate(above):
        left, corner = (row[i - pixel_bytes], above[i - pixel_bytes]) if i >= pixel_bytes else (0, 0)
        paeth = min((left, up, corner), key=lambda candidate, guess=left + up - corner: abs(guess - candidate))
        row[i] = (row[i] + (0, left, up, (left + up) // 2, paeth)[kind]) % 256
    return row


def read_png(path):
    """The pixels as `a[y, x, channel]`."""
    content = Path(path).read_bytes()
    assert content[:8] == b"\x89PNG\r\n\x1a\n"
    width, height, depth, colour = struct.unpack(">IIBB", content[16:26])
    compressed, at = b"", 8
    while at < len(content):
        length, name = struct.unpack(">I4s", content[at : at + 8])
        compressed += content[at + 8 : at + 8 + length] if name == b"IDAT" else b""
        at += length + 12
    pixel_bytes = {0: 1, 2: 3, 6: 4}[colour] * depth // 8
    rows = [bytearray(width * pixel_bytes)]
    for line in np.frombuffer(zlib.decompress(compressed), np.uint8).reshape(height, -1):
        rows.append(unfilter_png_row(line[0], bytearray(line[1:]), rows[-1], pixel_bytes))
    return np.frombuffer(b"".join(rows[1:]), f">u{depth // 8}").reshape(height, width, -1)


@dataclass
class Run:
    """A process that has ended, and the folder that it ran in."""

    folder: Path
    status: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return self.stdout_bytes.decode()

    def __getitem__(self, name):
        """The array in NAME.nrrd."""
        return read_nrrd(self.folder / f"{name}.nrrd")

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def succeeded(self):
        assert self.status == 0, self.stderr
        return self

    def refusal(self):
        """The message of a process that ended with status 1."""
        assert self.status == 1, f"status {self.status}: {self.stderr}"
        return self.stderr


def execute(command, folder, stdin=b"", environment=None):
    process = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        input=stdin,
        capture_output=True,
        timeout=TIMEOUT,
        env=dict(os.environ) | {name: str(value) for name, value in (environment or {}).items()},
    )
    return Run(folder, process.returncode, process.stdout, process.stderr.decode(errors="replace"))


def execute_metered(command, folder, stdin=b""):
    """A silent command's run, and its peak memory in bytes."""
    # A child's peak counts its parent's, so the parent is a small process.
    meter = (
        "import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0);"
        "print(usage.ru_maxrss); sys.exit(os.waitstatus_to_exitcode(status))"
    )
    run = execute([sys.executable, "-S", "-c", meter, *command], folder, stdin)
    return run, 1024 * int(run.stdout)


@dataclass
class Program:
    path: Path
    launcher: tuple = ()
    """The command that starts it, such as mpirun."""
    arguments: tuple = ()

    def on_ranks(self, count):
        """The same program, which was built with --mpi, under mpirun."""
        return replace(self, launcher=(*MPIRUN, "-n", count))

    def spell_input(self, name, value):
        if isinstance(value, np.ndarray):
            return [write_nrrd(self.path.with_name(f"{self.path.name}-{name}.nrrd"), value)]
        if isinstance(value, list | tuple):
            return [word for part in value for word in self.spell_input(name, part)]
        return [value]

    def attempt(self, *arguments, stdin=b"", environment=None, **inputs):
        """Runs in a new, empty folder. An input that is an array is passed as a file, and a list as its numbers."""
        words = [word for name, value in inputs.items() for word in [f"-{name}", *self.spell_input(name, value)]]
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.path.parent))
        return execute([*self.launcher, self.path, *self.arguments, *arguments, *words], folder, stdin, environment)

    def run(self, *arguments, **inputs):
        return self.attempt(*arguments, **inputs).succeeded()

    def fail(self, *arguments, **inputs):
        """The message of a run that must fail."""
        return self.attempt(*arguments, **inputs).refusal()


@dataclass
class Compiler:
    path: Path
    folder: Path
    target: str | None = None
    """The accelerator that `compile` builds for."""
    ranks: int = 0
    """If not 0, `compile` builds for MPI, and the program runs on so many ranks."""
    program_arguments: tuple = ()

    def command(self, *arguments, stdin=b"", **environment):
        """Runs vizc in the test's folder, with a cache of the test's own."""
        return execute([self.path, *arguments], self.folder, stdin, {"VIZC_CACHE": self.folder / "cache"} | environment)

    def write(self, source, name="prog.viz"):
        """The path of a source, which is either that already or the text."""
        if isinstance(source, Path):
            return source
        (self.folder / name).write_text(source, "utf-8")
        return Path(name)

    def compile(self, source, *flags, name="prog.viz", **environment):
        executable = Path(tempfile.mkdtemp(prefix="build-", dir=self.folder)) / "prog"
        target = [f"--target={self.target}"] if self.target else []
        target += ["--mpi"] if self.ranks else []
        arguments = ["--exec", "--verify-ir", *target, *flags, self.write(source, name), "-o", executable]
        self.command(*arguments, **environment).succeeded()
        program = Program(executable, arguments=self.program_arguments)
        return program.on_ranks(self.ranks) if self.ranks else program

    def run(self, source, *arguments, flags=(), **inputs):
        return self.compile(source, *flags).run(*arguments, **inputs)

    def emit_c(self, source, *flags):
        return self.command("--emit-c", "--verify-ir", *flags, self.write(source)).succeeded().stdout

    def refuse(self, source, *flags, name="prog.viz"):
        """The message for a source that must not compile."""
        return self.command("--exec", "--verify-ir", *flags, self.write(source, name), "-o", "prog").refusal()
