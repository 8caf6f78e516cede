"""The language's words and symbols, read from the compiler's and the standard library's own sources."""

import re

from support import ROOT

FRONT_END = ROOT / "compiler/frontend"
LIBRARY = ROOT / "stdlib"


def found_in(paths, pattern):
    return {name for path in paths for name in re.findall(pattern, path.read_text("utf-8"), re.M)}


def public(names):
    return {name for name in names if not name.startswith("_")}


def keywords():
    return found_in([FRONT_END / "tokens.c"], r'\{"(\w+)", TOKEN_') | {"inf"}


def reserved_words():
    return keywords() - found_in([FRONT_END / "tokens.c"], r'\{"(\w+)", TOKEN_\w+, \w+, true')


def operators():
    """Those that the lexer spells out, and those that the checker has rules for."""
    rules = found_in([FRONT_END / "lexer.l"], r"^(\S+) +add_(?:token|operator)\(")
    spelled = {symbol for rule in rules for symbol in re.findall(r'"([^"]+)"', rule)}
    spelled |= {symbol for rule in rules for symbols in re.findall(r"^\[([^]\\]+)]", rule) for symbol in symbols}
    return spelled | {name for name in built_ins() if not name[0].isalpha()}


def built_ins():
    """The strings that open the rows of the checker's tables."""
    return public(found_in([*FRONT_END.glob("builtins_*.c"), FRONT_END / "signatures.c"], r'\{"([^"]+)", '))


def modifiers():
    """The names that may follow a dot and take arguments, as in `.into(old)`."""
    tests = r'(?:is_call_of\([^"\n]*|strcmp\((?:callee->token|name)->text, )"(\w+)"'
    files = [
        path for path in FRONT_END.glob("*.c") if re.search("check_modifier|check_masked", path.read_text("utf-8"))
    ]
    return found_in(files, tests)


def module_files(path):
    """The file, and all that it imports."""
    imported = (path.parent / f"{name}.viz" for name in found_in([path], r'^import "(.*)";'))
    return {path}.union(*(module_files(other) for other in imported if other.exists()))


def prelude_files():
    parts = re.search(r"load_prelude.*?parts\[\] = \{(.*?)\}", (FRONT_END / "modules.c").read_text("utf-8"), re.S)[1]
    return {LIBRARY / f"{name}.viz" for name in ["prelude", *re.findall(r'"(.*?)"', parts)]}


def declared_in(paths):
    """The functions, structs and constants that a program can name."""
    return public(found_in(paths, r"^(?:function (?:\S+ )??(?=\w+\()|struct |const \S+ )(\w+)"))


def modules():
    """What each standard module declares. A file that another imports is a part of that one."""
    files = {path: module_files(path) for path in LIBRARY.glob("*.viz")}
    parts = prelude_files().union(*(imported - {path} for path, imported in files.items()))
    return {path.stem: declared_in(imported) for path, imported in files.items() if path not in parts}
