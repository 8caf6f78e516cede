"""Runs the front end alone, through the program built from check.c, whose path is the script's argument."""

import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARY = HERE.parent.parent / "stdlib"
ACCEPTED, REFUSED = 0, 2
TIMEOUT = 60
MESSAGE = re.compile(r"^(?:(?P<path>\S.*?):(?P<line>\d+):\d+|vizc): (?P<kind>error|warning|note): (?P<text>.*)$", re.M)


@dataclass(frozen=True)
class Message:
    file: str  # its name alone, and empty for a message with no place
    line: int
    kind: str
    text: str


@dataclass(frozen=True)
class Outcome:
    status: int
    stderr: str

    @property
    def messages(self) -> list[Message]:
        return [
            Message(Path(found["path"] or "").name, int(found["line"] or 0), found["kind"], found["text"])
            for found in MESSAGE.finditer(self.stderr)
        ]

    @property
    def errors(self) -> list[Message]:
        return [message for message in self.messages if message.kind == "error"]

    @property
    def is_orderly(self) -> bool:
        """Accepted in silence, or refused with an error that is not the prelude's."""
        if self.status == ACCEPTED:
            return not self.stderr
        return self.status == REFUSED and bool(self.errors) and all(e.file != "prelude.viz" for e in self.errors)


def check(program: Path, flags: Iterable[str] = ()) -> Outcome:
    run = subprocess.run([sys.argv[1], LIBRARY, program, *flags], capture_output=True, timeout=TIMEOUT, check=False)
    return Outcome(run.returncode, run.stderr.decode(errors="replace"))


def programs(folder: str) -> list[Path]:
    return sorted(path for path in (HERE / folder).iterdir() if path.is_file())


def finish(failures: Iterable[str]) -> None:
    report = "\n".join(failures)
    sys.exit(report or 0)
