"""The files in editors/. Vim runs its own. The TextMate grammar is plain enough for a loop over Python's `re`."""

import json
import os
import re
import shutil

import pytest

import vocabulary
from support import ROOT, execute

VSCODE = ROOT / "editors/vscode"
MANIFEST = json.loads((VSCODE / "package.json").read_text("utf-8"))["contributes"]

# A letter for each kind of text, with its TextMate scopes and its Vim groups. Plain text is a space.
KINDS = {
    "c": ("comment", "Comment Todo"),
    "s": ("string", "String"),
    "e": ("constant.character", "SpecialChar"),
    "!": ("invalid", "Error"),
    "n": ("constant.numeric", "Number"),
    "C": ("constant.language", "Constant"),
    "k": ("keyword.control storage.modifier", "Conditional Repeat Statement Include StorageClass PreProc"),
    "t": ("storage.type", "Type"),
    "o": ("keyword.operator", "Operator"),
    "f": ("entity.name.function support.function", "Function"),
}

# Each line, and under it the kind of each character.
SAMPLE = r"""
#version 2.0
kkkkkkkkkkkk
field#2(3)[] F = bspln3 ⊛ clamp(u); // if "real"
ttttton n      o CCCCCC o fffff     cccccccccccc
input real θ ("a \"b\" \q // c") = π * 2.5e-3 + π2 + ∞;
kkkkk tttt    ssseesees!!ssssss  o C o nnnnnn o    o C
foreach (in' in 0..vec2x) if (x1) start = |∇⊗∇F(pos)|; /* strand
kkkkkkk      kk noo       kk            o oooof     o  ccccccccc
"still */ start { die; } print("open
ccccccccc kkkkk   kkk    fffff sssss
int θin = real(inf);
ttt     o tttt CCC
""".strip().splitlines()


def textmate_scopes(lines):
    grammar = json.loads((VSCODE / MANIFEST["grammars"][0]["path"]).read_text("utf-8"))
    region = None
    for line in lines:
        scopes = []
        while True:
            rules = [{"match": region["end"], "name": region["name"]}] if region else []
            rules += (region or grammar).get("patterns", [])
            tries = ((re.compile(rule.get("match") or rule["begin"]).match(line, len(scopes)), rule) for rule in rules)
            found, rule = next((attempt for attempt in tries if attempt[0]), (None, region or {"name": ""}))
            if not found and len(scopes) == len(line):
                break
            scopes += [rule["name"]] * (len(found[0]) if found else 1)
            if found:
                region = rule if "begin" in rule else None if rule is rules[0] else region
        yield scopes


def textmate_kinds(lines, folder):
    starts = {start: kind for kind, (scopes, _) in KINDS.items() for start in scopes.split()}
    return [
        "".join(next((starts[start] for start in starts if scope.startswith(start)), " ") for scope in scopes)
        for scopes in textmate_scopes(lines)
    ]


def vim_answer(folder, file, commands, expression, environment=None):
    """Opens a file with the package loaded, runs the commands, and gives the value of the expression."""
    if not shutil.which("vim"):
        pytest.skip("scripts/test installs Vim")
    script = [
        f"set encoding=utf-8 noswapfile runtimepath^={ROOT}/editors/vim",
        "filetype plugin indent on | syntax on",
        f"edit {file}",
        *commands,
        f"call writefile([json_encode([v:errmsg, {expression}])], 'answer.json') | quitall!",
    ]
    (folder / "script.vim").write_text("\n".join(script), "utf-8")
    execute(["vim", "-N", "-u", "NONE", "-i", "NONE", "-es", "-S", "script.vim"], folder, environment=environment)
    error, answer = json.loads((folder / "answer.json").read_text("utf-8"))
    assert error == ""
    return answer


def vim_kinds(lines, folder):
    (folder / "sample.viz").write_text("\n".join(lines), "utf-8")
    group = "synIDattr(synID(row + 1, byteidx(line, i) + 1, 1), 'name')"
    groups = f"map(getline(1, '$'), {{row, line -> map(range(strchars(line)), {{i -> {group}}})}})"
    kinds = {f"viz{name}": kind for kind, (_, names) in KINDS.items() for name in names.split()} | {"": " "}
    return ["".join(kinds[name] for name in line) for line in vim_answer(folder, "sample.viz", [], groups)]


in_both_editors = pytest.mark.parametrize("kinds_of", [textmate_kinds, vim_kinds])


@in_both_editors
def test_each_token_has_its_kind(kinds_of, tmp_path):
    assert [kinds.rstrip() for kinds in kinds_of(SAMPLE[::2], tmp_path)] == SAMPLE[1::2]


@in_both_editors
def test_every_reserved_word_and_operator_stands_out(kinds_of, tmp_path):
    words, operators = sorted(vocabulary.reserved_words()), sorted(vocabulary.operators())
    kinds = dict(zip(words + operators, kinds_of(words + operators, tmp_path), strict=True))
    assert [word for word in words if set(kinds[word]) not in ({"k"}, {"t"}, {"C"}, {"f"})] == []
    assert [operator for operator in operators if set(kinds[operator]) != {"o"}] == []


def test_the_editors_agree_on_the_examples(tmp_path):
    lines = [line for path in ROOT.glob("examples/**/*.viz") for line in path.read_text("utf-8").splitlines()]
    both = zip(lines, textmate_kinds(lines, tmp_path), vim_kinds(lines, tmp_path), strict=True)
    assert [rows for rows in both if rows[1] != rows[2]] == []


BROKEN = """import "my part";
real θ = 1;
real θ = 2;
main {
\tprint([1, 2] • [θ, θ], "a.viz:1:2: error: b", missing);
}
"""
PLACES = [
    ("my part.viz", "e", "nowhere"),
    ("prog.viz", "e", "θ = 2"),
    ("prog.viz", "n", "θ = 1"),
    ("prog.viz", "e", "missing"),
]


@pytest.fixture
def broken(viz):
    viz.write("function real f(real φ) = φ + nowhere;", "my part.viz")
    return viz.write(BROKEN, "prog.viz")


def assert_places(folder, messages, tail):
    """`tail` gives a line from a column on."""
    assert len(messages) == len(PLACES)
    for (file, line, column, severity), (wanted_file, wanted_severity, text) in zip(messages, PLACES, strict=True):
        assert (folder / file, severity[0]) == (folder / wanted_file, wanted_severity)
        assert tail((folder / file).read_text("utf-8").splitlines()[int(line) - 1], int(column)).startswith(text)


def test_vim_jumps_to_each_message(viz, broken):
    listed = "map(getqflist(), {_, m -> [bufname(m.bufnr), m.lnum, m.col, m.type]})"
    path = {"PATH": f"{viz.path.parent}:{os.environ['PATH']}"}
    messages = vim_answer(viz.folder, broken, ["silent make"], listed, path)
    assert_places(viz.folder, messages, lambda line, column: line.encode()[column - 1 :].decode())


def test_the_problem_matcher_finds_each_message(viz, broken):
    pattern = MANIFEST["problemMatchers"][0]["pattern"]
    found = re.finditer(pattern["regexp"], viz.command("--check", viz.folder / broken).refusal(), re.M)
    messages = [[match[pattern[part]] for part in ("file", "line", "column", "severity")] for match in found]
    assert_places(viz.folder, messages, lambda line, column: line[column - 1 :])


def test_vim_indents_and_types_the_symbols(tmp_path):
    text = ["main {", "    foreach (i in 0..2)", "        print(i,", "              a : b);", "    x = 1;", "}"]
    (tmp_path / "prog.diderot").write_text("\n".join(line.strip() for line in text))
    commands = ["set shiftwidth=4 expandtab", r'execute "normal gg=GGA\<C-K>NB\<C-K>(x\<C-K>(*\<C-K>oo"']
    assert vim_answer(tmp_path, "prog.diderot", commands, "getline(1, '$')") == [*text[:-1], "}∇⊗⊛•"]


def test_the_snippets_type_every_symbol():
    snippets = json.loads((VSCODE / MANIFEST["snippets"][0]["path"]).read_text("utf-8"))
    symbols = {symbol for symbol in vocabulary.operators() if not symbol.isascii()}
    assert symbols <= {snippet["body"] for snippet in snippets.values()} | {"∇⊗"}
