"""A C compiler for CC, whose programs count their floating-point operations and print operations=COUNT as they end.

It is clang, with an addition to a counter after each such instruction of the optimised code. A fused multiply-add is
two operations, and a comparison one. The runtime and the C library are not counted, and only one thread may run.
"""

import re
import subprocess
import sys
from pathlib import Path

OPERATION = re.compile(r"= (?:(?:tail )?call (?P<fused>.*)@llvm\.(?:fma|fmuladd)\.|f(?:add|sub|mul|div|cmp) .*)")
COUNTER = """
__attribute__((weak)) long operation_count;
int printf(const char *, ...);
__attribute__((destructor)) static void print_count(void) { printf("\\noperations=%ld\\n", operation_count); }
"""


def counted(number: int, line: str) -> str:
    match = OPERATION.search(line)
    if not match:
        return line
    lanes = re.search(r"<(\d+) x ", line)
    count = (int(lanes[1]) if lanes else 1) * (2 if match["fused"] else 1)
    return f"""{line}
  %before{number} = load i64, i64* @operation_count
  %after{number} = add i64 %before{number}, {count}
  store i64 %after{number}, i64* @operation_count"""


def main() -> None:
    arguments = sys.argv[1:]
    if "-c" not in arguments:
        subprocess.run(["cc", *arguments], check=True)
        return
    target = Path(arguments[arguments.index("-o") + 1])
    header, code = target.with_suffix(".h"), target.with_suffix(".ll")
    header.write_text(COUNTER)
    subprocess.run(["clang", *arguments, "-include", header, "-S", "-emit-llvm", "-w", "-o", code], check=True)
    code.write_text("\n".join(counted(number, line) for number, line in enumerate(code.read_text().splitlines())))
    subprocess.run(["clang", "-O1", "-fPIE", "-w", "-c", code, "-o", target], check=True)


if __name__ == "__main__":
    main()
