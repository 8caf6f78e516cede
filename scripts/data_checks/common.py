"""What the checks of images and of meshes share. A check that fails raises ValueError."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Row = dict[str, str]
Check = tuple[str, Callable[[], None]]


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(what)


def require_near(found: Any, expected: Any, tolerance: float, what: str) -> None:
    require(np.shape(found) == np.shape(expected) and np.allclose(found, expected, 0, tolerance), f"{what} differ")


@dataclass
class Workshop:
    vizc: Path
    folder: Path
    programs: dict[tuple[str, str], Path] = field(default_factory=dict)

    def copier(self, kind: str, name: str) -> Path:
        """A program that writes its one input, of that type and name, as its output."""
        if (kind, name) not in self.programs:
            source = self.folder / f"copy{len(self.programs)}.viz"
            source.write_text(f"input {kind} {name};\noutput {kind} copy;\nmain {{ copy = {name}; }}\n")
            subprocess.run([self.vizc, "--exec", "--double", source], check=True)
            self.programs[kind, name] = source.with_suffix("")
        return self.programs[kind, name]
