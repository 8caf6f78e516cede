"""Damages the test programs at random, from a fixed seed. The front end must accept each or refuse it in good order.

A second argument sets the number of rounds.
"""

import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, check, finish, programs

ROUNDS = 1000
TOKEN = re.compile(r'"[^"\n]*"|\d+\.\d+|[\w\']+|\.\.|[-+*/<>=!]=|&&|\|\||<<|>>|∇[⊗×•]|\S')
OPERATORS = {"+", "-", "*", "/", "%", "^", "•", "×", "⊗", "⊛", "∘", ":", "@", "<", "==", "&&", "..", "<<"}


def tokens_of(program: Path) -> list[str]:
    text = re.sub(r"//.*|#version.*", "", program.read_text(encoding="utf-8"))
    return TOKEN.findall(text)


def is_like(a: str, b: str) -> bool:
    return (a[0].isalnum() and b[0].isalnum()) or (a in OPERATORS and b in OPERATORS)


def mutate(tokens: list[str], vocabulary: list[str], chance: random.Random) -> None:
    """Most changes keep the syntax, so that they reach the checker."""
    at = chance.randrange(len(tokens))
    kind = chance.random()
    if kind < 0.85:
        alike = [token for token in chance.choice([tokens, vocabulary]) if is_like(token, tokens[at])]
        tokens[at] = chance.choice(alike or [tokens[at]])
    elif kind < 0.9:
        tokens.insert(at, chance.choice(vocabulary))
    elif kind < 0.95:
        tokens[at : at + chance.randint(1, 6)] = [" "]
    else:
        tokens[at] += chr(chance.randrange(1, 0x2300))


def faults(folder: Path, rounds: int) -> Iterator[str]:
    originals = [tokens_of(program) for program in programs("accept") + programs("refuse")]
    vocabulary = sorted({token for tokens in originals for token in tokens})
    for modules in HERE.glob("*/modules"):
        shutil.copytree(modules, folder / "modules", dirs_exist_ok=True)
    chance = random.Random(1)
    for _ in range(rounds):
        tokens = list(chance.choice(originals))
        for _ in range(chance.randint(1, 5)):
            mutate(tokens, vocabulary, chance)
        text = " ".join(tokens).replace(";", ";\n")
        (folder / "prog.viz").write_text(text, encoding="utf-8")
        outcome = check(folder / "prog.viz")
        if not outcome.is_orderly:
            yield f"status {outcome.status} for\n{text}\n{outcome.stderr}"
            return


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        finish(faults(Path(temporary), int(sys.argv[2]) if len(sys.argv) > 2 else ROUNDS))
