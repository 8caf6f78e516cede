"""Programs too large or too odd to keep as files: each limit from both sides, raw bytes, and a message's layout."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import ACCEPTED, check, finish


def in_main(statements: str) -> str:
    return f"main {{ {statements} }}"


def chain(count: int, link: Callable[[int], str]) -> str:
    return "\n".join(link(i) for i in range(1, count))


def calls(count: int, parameter: str, padding: int = 0) -> str:
    tail = " + x" * padding
    functions = chain(count, lambda i: f"function int f{i}({parameter} x) = f{i - 1}(x){tail};")
    return f"function int f0({parameter} x) = x;\n{functions}\n" + in_main(f"print(f{count - 1}(1));")


def doubling_structs(count: int) -> str:
    structs = chain(count, lambda i: f"struct S{i} {{ S{i - 1} a; S{i - 1} b; }}")
    return f"struct S0 {{ int a; }}\n{structs}\n" + in_main("")


def specialisations(count: int) -> str:
    return (
        "function int f(auto s) = 1;\n" + chain(count, lambda i: f"function int g{i}(int[{i}] s) = f(s);") + "main {}"
    )


def integers(count: int, initialiser: str = "") -> str:
    return " ".join(f"int i{i}{initialiser};" for i in range(count))


def iterators(count: int) -> str:
    return in_main("print({ 1 | " + ", ".join(f"i{i} in 0..1" for i in range(count)) + " });")


# A program of size n, a size that is accepted, one that is refused, and words of the refusal.
LIMITS: list[tuple[Callable[[int], str], int, int, str]] = [
    (lambda n: in_main(f"print({'(' * n}1{')' * n});"), 2000, 100_000, "nested too deeply"),
    (lambda n: in_main(f"print(1{' + 1' * n});"), 990, 100_000, "nested too deeply"),
    (lambda n: in_main(f"print({'- ' * n}1.0);"), 990, 1001, "nested too deeply"),
    (lambda n: in_main(f"print({'sin(' * n}1{')' * n});"), 990, 1001, "nested too deeply"),
    (lambda n: in_main("{" * n + "}" * n), 990, 100_000, "nested too deeply"),
    (lambda n: in_main("if (true) print(1); else " * n + "print(2);"), 990, 1001, "nested too deeply"),
    (lambda n: calls(n, "int"), 900, 1100, "nested too deeply"),
    (lambda n: calls(n, "auto"), 60, 70, "nested too deeply"),
    (lambda n: calls(n, "auto", padding=900), 2, 50, "nested too deeply"),
    (specialisations, 4000, 4200, "too many specialisations"),
    (lambda n: chain(n, lambda i: f"function int f(int[{i}] s) = 1;") + "main {}", 257, 258, "too many overloads"),
    (lambda n: in_main(f"auto t = zeros[{', '.join(['2'] * n)}];"), 8, 9, "the limit is 8"),
    (lambda n: in_main(f"auto t = [1, 2]{' ⊗ [1, 2]' * (n - 1)};"), 8, 9, "the limit is 8"),
    (lambda n: in_main(f"auto t = identity[{n}];"), 64, 65, "too large"),
    (lambda n: in_main(f"tensor[{n}] t;"), 4096, 2**40, "too large"),
    (lambda n: in_main(f"int[{n}] s;"), 65536, 65537, "from 1 to 65536"),
    (lambda n: in_main(f"vec2[{n}] s;"), 32768, 32769, "too large"),
    (lambda n: in_main(f"print({{{', '.join(['1'] * n)}}});"), 65536, 65537, "from 1 to 65536"),
    (lambda n: in_main(f"print({'{' * n}1{'}' * n});"), 32, 33, "nested too deeply"),
    (doubling_structs, 17, 60, "too large"),
    (lambda n: f"struct S {{ {integers(n)} }} main {{}}", 1024, 5000, "too many members"),
    (
        lambda n: f"strand S() {{ {integers(n, ' = 0')} update {{}} }} initially [ S() | i in 0..1 ];",
        1024,
        1025,
        "too many",
    ),
    (iterators, 16, 17, "too many iterators"),
    (lambda n: in_main(f"auto h = tent#{n};"), 1000, 10**30, "too high"),
    (lambda n: in_main(f"print({n});"), 2**63 - 1, 2**63, "64 bits"),
    (lambda n: in_main(" " * n), 4_000_000, 2**22, "under 4 MiB"),
    (lambda n: in_main("{}" * n), 249_998, 249_999, "the limit is 500000 words"),
]

# A file's bytes, and words of the refusal or None.
TEXTS: list[tuple[bytes, str | None]] = [
    (b"\xef\xbb\xbf#version 2\r\noutput int x = 1; // comment\r\n", None),
    ("main\u00a0{\u202fprint(1);\f}".encode(), None),
    (b"// \xe9 in a comment\nmain {}", None),
    (b"main { \xe9 }", "0xE9 is not UTF-8"),
    (b"main { \x01 }", "U+0001"),
    ("#version\u00a02.0\n\ufeffoutput\u2009int\u3000x\u200b = 1;".encode(), None),
    (b"// comment\rmain {}\r", None),
    ("main {}".encode("utf-16"), "UTF-16"),
    ("main {}".encode("utf-16-be"), "UTF-16"),
    ("main { print(1)\uff1b }".encode(), "write ;"),
    ("main { print(2 \u2011 1); }".encode(), "write -"),
    ("main { real höhe; }".encode(), "letters A to Z"),
    (b"", "nothing to run"),
    (b"main {} /* open", "no closing */"),
    (b"main { print(1);", "expected `}` before the end of the file"),
    (b"#version 3.0\nmain {}", "unknown version"),
    (b"main {}\n#version 2.0", "first line"),
]


def verdict(folder: Path, text: bytes, words: str | None) -> Iterator[str]:
    """Complains unless the text is accepted or, given words, is refused with just one error that has them."""
    (folder / "prog.viz").write_bytes(text)
    outcome = check(folder / "prog.viz")
    is_right = [words in error.text for error in outcome.errors] == [True] if words else outcome.status == ACCEPTED
    if not (is_right and outcome.is_orderly):
        yield f"{text[:80]!r} ({len(text)} bytes): expected {words}, got {outcome.status}\n{outcome.stderr[:2000]}"


def import_chain(folder: Path) -> Iterator[str]:
    for i in range(100):
        (folder / f"m{i}.viz").write_text(f'import "m{i - 1}";' if i else "", encoding="utf-8")
    yield from verdict(folder, b'import "m50"; main {}', None)
    yield from verdict(folder, b'import "m99"; main {}', "nested too deeply")


def layout(folder: Path) -> Iterator[str]:
    program = folder / "prog.viz"
    program.write_text('main {\r\n\tprint("図", π • wrong);\r\n}', encoding="utf-8")
    expected = (
        f"{program}:2:17: error: `wrong` is not declared\n"
        '    2 |         print("図", π • wrong);\n'
        "      |                         ^~~~~\n"
    )
    if check(program).stderr != expected:
        yield f"expected\n{expected}but got\n{check(program).stderr}"

    program.write_text(in_main(chain(100, lambda i: f"print(x{i});")), encoding="utf-8")
    outcome = check(program)
    if len(outcome.errors) != 20 or "too many errors" not in outcome.messages[-1].text:
        yield f"the errors are not capped:\n{outcome.stderr}"

    for unreadable in (folder, folder / "missing.viz"):
        if f"cannot read {unreadable}" not in check(unreadable).stderr:
            yield f"{unreadable} is not reported"


def faults(folder: Path) -> Iterator[str]:
    for make, accepted, refused, words in LIMITS:
        yield from verdict(folder, make(accepted).encode(), None)
        yield from verdict(folder, make(refused).encode(), words)
    for text, refusal in TEXTS:
        yield from verdict(folder, text, refusal)
    yield from import_chain(folder)
    yield from layout(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        finish(faults(Path(temporary)))
