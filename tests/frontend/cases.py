"""Checks the programs in accept/ and refuse/, which say in comments what they expect.

    // flags: --CN=3                     the compiler's flags
    // error: WORDS                      an error on this line holds these words; likewise `note`
    // error in FILE:LINE: WORDS         one elsewhere; the place is `vizc:0` if it has none

Every error must be expected, so a cascade fails the test.
"""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from harness import ACCEPTED, REFUSED, Message, check, finish, programs

EXPECTATION = re.compile(r"// (error|note)(?: in (\S+):(\d+))?: (.*?)(?= // |$)")


def expectations(program: Path) -> Iterator[Message]:
    for number, line in enumerate(program.read_text(encoding="utf-8").splitlines(), 1):
        for kind, file, other_line, words in EXPECTATION.findall(line):
            yield Message({"": program.name, "vizc": ""}.get(file, file), int(other_line or number), kind, words)


def fulfils(message: Message, expected: Message) -> bool:
    same_place = (message.file, message.line, message.kind) == (expected.file, expected.line, expected.kind)
    return same_place and expected.text in message.text


def faults(program: Path, status: int) -> Iterator[str]:
    flags = re.search(r"// flags: (.*)", program.read_text(encoding="utf-8"))
    outcome = check(program, shlex.split(flags[1]) if flags else [])
    if outcome.status != status or not outcome.is_orderly:
        yield f"{program}: status {outcome.status}\n{outcome.stderr}"
    unexplained = outcome.messages
    for expected in expectations(program):
        found = next((message for message in unexplained if fulfils(message, expected)), None)
        if found:
            unexplained.remove(found)
        else:
            yield f"{program}: missing {expected}"
    yield from (f"{program}: unexpected {message}" for message in unexplained if message.kind != "note")


if __name__ == "__main__":
    finish(
        fault
        for folder, status in (("accept", ACCEPTED), ("refuse", REFUSED))
        for program in programs(folder)
        for fault in faults(program, status)
    )
