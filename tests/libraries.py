"""What the tests of libraries share."""

import ctypes
import importlib
import json
import mmap
import re

import numpy as np
import pytest

from support import ROOT, execute

CLIENTS = ROOT / "tests/clients"
STRICT = ["-Wall", "-Wextra", "-Werror"]
SANITIZED = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def is_sanitized(compiler):
    """Whether this build's libraries need a host program that has the sanitizers."""
    return b"__asan_init" in (compiler.path.parent.parent / "lib/libviz.a").read_bytes()


def cases_of(client):
    return re.findall(r"CASE\((\w+)\),", (CLIENTS / client).read_text())


def exported_names(path):
    listing = execute(["nm", "--defined-only", "-D" if path.suffix == ".so" else "-g", path], path.parent)
    return {line.split()[-1] for line in listing.succeeded().stdout.splitlines() if "__odr_asan" not in line}


def named_functions(description):
    if isinstance(description, list):
        return {name for part in description for name in named_functions(part)}
    if not isinstance(description, dict):
        return set()
    is_function = "return-ty" in description and "name" in description
    return {description["name"]} if is_function else named_functions(list(description.values()))


def manifest(folder, stem):
    return json.loads((folder / f"{stem}.json").read_text())


def build_client(folder, client, stem):
    """Links a host program in clients/ with the static library of that stem."""
    libraries = manifest(folder, stem)["link-flags"].split()
    command = ["cc", *STRICT, *SANITIZED, "-std=c11", "-I.", CLIENTS / client, f"{stem}.o", *libraries]
    execute([*command, "-o", f"{stem}-client"], folder).succeeded()
    return folder / f"{stem}-client"


def run_client(program, case, folder):
    # CUDA's driver maps memory where AddressSanitizer would keep a gap.
    run = execute([program, case], folder, environment={"ASAN_OPTIONS": "protect_shadow_gap=0"}).succeeded()
    assert run.stdout == run.stderr == ""


def import_program(compiler, source, *flags):
    """The module that the package `vizc` makes of a program."""
    if is_sanitized(compiler):
        pytest.skip("Python cannot load a sanitized library")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "python")
        patch.setenv("VIZC", str(compiler.path))
        patch.setenv("VIZC_CACHE", str(compiler.folder / "cache"))
        return importlib.import_module("vizc").compile_file(source, flags=flags)


def capsule_address(capsule, name):
    function = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return function(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)


def device_address(array):
    """The pointer that starts an unversioned DLPack tensor."""
    capsule = array.__dlpack__()
    return ctypes.c_void_p.from_address(capsule_address(capsule, b"dltensor")).value


def guarded(array, at_end):
    """A copy of a view's own span of memory, with a page on one side that may not be read."""
    span = sum((size - 1) * stride for size, stride in zip(array.shape, array.strides, strict=True)) + array.itemsize
    room = -(-span // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE), np.uint8)
    memory[:] = 255  # gaps hold NaN
    for page in 0, mmap.PAGESIZE + room:
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + page), mmap.PAGESIZE, 0) == 0
    copy = np.ndarray(array.shape, array.dtype, memory, mmap.PAGESIZE + at_end * (room - span), array.strides)
    copy[...] = array
    return copy
