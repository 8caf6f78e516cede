"""Literals, precedence, numbers, tensors and printed text."""

from dataclasses import replace

import numpy as np
import pytest

from claims import VERSION_1, VIZ, VIZ_WIDE, at_both_widths, check_claims, in_every_dialect


@in_every_dialect
def test_literals_and_precedence(viz, dialect):
    table = r"""
        010, " ", 1.5e-3 == 0.0015, " ", 1e-3 == 0.001, " ", 25E+1 => 10 true true 250
        π, " ", π2, " ", phi'', " ", Δα_1                   ~> pi, 2, 3, 4
        ∞, " ", -inf, " ", nan, " ", -nan, " ", -0.0         => inf -inf nan nan -0
        "ab\\c\"d\065\104 %d é∇"                             => ab\c"dAh %d é∇
        "\a\b\f\v\r\n\t" == "\007\008\012\011\013\010\009"   => true
        "// /* text */" /* a /* comment */                   => // /* text */
        0..3, 2..2, 3..2                                     => {0,1,2,3}{2}{}
        1+1..2*2-1                                           => {2,3}
        0..1 if false else 4..5                              => {4,5}
        1 if 1 > 2 else 2 if 2 > 3 else 3                    => 3
        1 + 2 if 1 < 0 else 3 + 4                            => 7
        1 < 2 || 1 > 2 && 2 > 3                              => true
        !(1 < 2) && 1 > 2, " ", 1 < 2 != false               => false true
        10 - 3 - 2, " ", 24 / 4 / 2, " ", 2 * 7 % 4, " ", 1 + 2 * 3 => 5 3 2 7
        -2^2, " ", 2^3^2, " ", 2^-1, " ", 2 * 3^2, " ", - -3 => -4 512 0.5 18 3
        {1} @ 2 @ 3, 1 + 2 @ {4}                             => {1,2,3}{3,4}
        [1,2] ⊗ [3,4] • [1,1], " ", [1,2] ⋅ [3,4] * 2        => [7,14] 22
        -[1,2][1]^2, " ", {4,5}{1}, " ", |-3| * |2 - 4|      => -4 5 6
        | |[3,4]| - 7|, " ", mean{ |x| / 2 | x in {-2.0, 6.0} } => 2 2
        1 > 2 && 1 / 0 == 1, " ", 1 < 2 || 1 / 0 == 1, " ", 5 if 1 < 2 else 1 / 0 => false true 5
    """
    check_claims(viz, dialect, table, "real π2 = 2; real phi'' = 3; real Δα_1 = 4;")


@in_every_dialect
def test_numbers(viz, dialect):
    table = r"""
        1/2, " ", 1/2.0, " ", -7/2, " ", 7/-2, " ", -7 % 2, " ", 7 % -2, " ", 7 / -1, " ", 7 % -1
            => 0 0.5 -3 -3 -1 1 -7 0
        max(1, 2) / 4, " ", max(1, 2.0) / 4, " ", min(3, -4), " ", |-7| / 2 => 0 0.5 -4 3
        real(7) / 2, " ", real(2.5), " ", (1 if 1 < 2 else 2.5) / 2 => 3.5 2.5 0.5
        2^3 / 16, " ", (-2)^3, " ", (-2.0)^-2, " ", 0^0, " ", (nan * 1)^0, " ", 0.0^-1 => 0.5 -8 0.25 1 1 inf
        (-8)^0.5, " ", (-2)^3.0, " ", 4^0.5, " ", 1.1^20, " ", (-0.0)^0.5, " ", (-inf * 1)^0.5
            ~> nan, -8, 2, 1.1**20, 0, inf
        1 / 0.0, " ", -1 / 0.0, " ", 0.0 / 0, " ", inf * 0, " ", inf * 1 - inf, " ", 0 * -1.0 => inf -inf nan nan nan -0
        nan * zeros[3], " ", 0 * [inf, 1], " ", zeros[2] • [nan, 1]  => [nan,nan,nan] [nan,0] nan
        -0.0 + 0, " ", 0.0 - 0, " ", -(1.0 - 1), " ", |-0.0|, " ", 0 + -0.0 => 0 0 -0 0 0
        nan * 1 == nan * 1, nan * 1 != nan * 1, nan < 1, nan <= 1, nan > 1, nan >= 1 => falsetruefalsefalsefalsefalse
        !(nan < 1), !(nan >= 1), 0.0 == -0.0, 1 == 1.0, 2 >= 2, 2 > 2 => truetruetruetruetruefalse
        ("a" if 1 < 2 else "b") == "a", "a" != ("" if 1 < 2 else "a"), (1 < 2) == (2 < 1) => truetruefalse
        max(0, nan), " ", max(nan, 0), " ", min(0, nan), " ", min(nan, 0), " ", max(-∞, 1) => 0 nan 0 nan 1
        max(0.0, -0.0), " ", max(-0.0, 0.0), " ", min(0.0, -0.0), " ", min(-0.0, 0.0) => 0 -0 0 -0
        clamp(0, 1, 5), " ", clamp(0, 1, -5), " ", clamp(0, 4, 1) / 2, " ", clamp(0, 1, nan) => 1 0 0.5 nan
        clamp(3, 1, 2), " ", clamp(3, 1, 4), " ", clamp(nan, 1, 0.5) => 3 1 0.5
        clamp(0, 1, [-1, 0.5, 2]), clamp([0, 2], [1, 3], [5, 0]), clamp(1, 2, 3 * identity[2])
            => [0,0.5,1][1,2][[2,1],[1,2]]
        lerp(1, 3, 2), " ", lerp(0, 10, 2, 3, 6), " ", lerp([0, 2], [2, 6], 0.25) => 5 2.5 [0.5,3]
        lerp(zeros[2,2], identity[2], -1, 0, 1)                => [[0.5,0],[0,0.5]]
        clerp(1, 3, 2), " ", clerp(1, 3, 0, -1, 1), " ", clerp([0, 0], [1, 2], 0.5) => 3 1 [0.5,1]
        floor(-1.5), " ", ceil(-1.5), " ", trunc(-1.5), " ", floor(7) / 2, " ", ceil(-0.5) => -2 -1 -1 3.5 -0
        round(0.5), " ", round(-2.5), " ", round(0.49999997), " ", round(8388609.0), " ", round(-0.25)
            => 1 -3 0 8388609 -0
        floor(inf * 1), " ", round(nan * 1), " ", trunc(1e10)    ~> inf, nan, 1e10
        sqrt(2), " ", exp(1.5), " ", log(3), " ", log2(10), " ", log10(5)
            ~> sqrt(2), exp(1.5), log(3), log2(10), log10(5)
        sin(2), " ", cos(100), " ", tan(1), " ", erf(0.5), " ", erfc(2) ~> sin(2), cos(100), tan(1), erf(0.5), erfc(2)
        asin(0.3), " ", acos(-0.3), " ", atan(9), " ", pow(2, 0.3) ~> asin(0.3), acos(-0.3), atan(9), 2**0.3
        atan2(1, -2), " ", atan2(-0.0, -1), " ", atan2(0, 0)     ~> atan2(1, -2), -pi, 0
        fmod(7.5, 2), " ", fmod(-7.5, 2), " ", fmod(7.5, -2), " ", fmod(1, 0), " ", fmod(1, inf) => 1.5 -1.5 1.5 nan 1
        fmod(1073741824, 7.0), " ", fmod(-4, 2)                  => 1 -0
        sqrt(-1), " ", log(0), " ", log(-1), " ", acos(2), " ", exp(-inf * 1), " ", exp(1000) => nan -inf nan nan 0 inf
    """
    check_claims(viz, dialect, table)


@pytest.mark.parametrize("flags", [(), ("--lanes=1",)], ids=["native", "scalar"])
def test_narrow_numbers(viz, flags):
    table = r"""
        2147483647 + 1, " ", 65536 * 65536, " ", -2147483647 - 2 => -2147483648 0 2147483647
        (-2147483647 - 1) / -1, " ", (-2147483647 - 1) % -1, " ", |-2147483647 - 1| => -2147483648 0 -2147483648
        2147483647 + 1 > 2147483647, " ", 2147483647 / 3, " ", 2147483646..2147483647
            => false 715827882 {2147483646,2147483647}
        1 / 3.0, " ", 1e10, " ", 0.1, " ", 16777216.0 + 1, " ", 1e39 => 0.333333343 1e+10 0.100000001 16777216 inf
        max{ i | i in 1..0 }, " ", min{ i | i in 1..0 }        => -2147483648 2147483647
        1e-40 > 0                                              => true
    """
    check_claims(viz, replace(VERSION_1, flags=flags), table)


def test_wide_numbers(viz):
    table = r"""
        2147483647 + 1, " ", 9223372036854775807 + 1             => 2147483648 -9223372036854775808
        9007199254740993 / 2, " ", -9007199254740993 % 10        => 4503599627370496 -3
        1 / 3.0, " ", 1e10, " ", 16777216.0 + 1                  => 0.33333333333333331 10000000000 16777217
        max{ i | i in 1..0 }, " ", 4294967296..4294967297        => -9223372036854775808 {4294967296,4294967297}
        popcount(-1), " ", 1 << 40, " ", int(1e30)               => 64 1099511627776 9223372036854775807
    """
    check_claims(viz, VIZ_WIDE, table)


@in_every_dialect
def test_tensors(viz, dialect):
    rng = np.random.default_rng(1)
    shapes = {"u": [3], "v": [3], "A": [3, 3], "B": [2, 3], "C": [2, 2], "T": [2, 3, 3], "W": [5]}
    names = {name: rng.integers(-9, 10, shape) for name, shape in shapes.items()}
    declarations = "".join(f"tensor{shapes[name]} {name} = {value.tolist()};" for name, value in names.items())
    table = r"""
        [1, 2.5], [[1, 2], [3, 4]], zeros[2,3], identity[2], nan[2], zeros[]
            => [1,2.5][[1,2],[3,4]][[0,0,0],[0,0,0]][[1,0],[0,1]][nan,nan]0
        2 * u + v * 3 - u / 4, -(1 * B)                  ~> (2*u + 3*v - u/4), -B
        [u, 1 * v]                                       ~> [u, v]
        A[1,2], " ", A[2,:], A[:,1], B[:,:]              ~> A[1,2], A[2], A[:,1], B
        T[1,:,2], T[:,0,:], T[1,2,0], " ", W[4]          ~> T[1,:,2], T[:,0], T[1,2,0], W[4]
        |1 * W|, " ", |1 * T|                            ~> np.linalg.norm(W), np.linalg.norm(T)
        1 * u • v, 1 * B • u, 1 * u • A                  ~> u @ v, (B @ u), (u @ A)
        1 * C • B • A                                    ~> C @ B @ A
        1 * T • transpose(B)                             ~> T @ B.T
        1 * A : A, 1 * T : A, 1 * B : T                  ~> (A * A).sum(), np.tensordot(T, A), np.tensordot(B, T)
        1 * u ⊗ W                                        ~> np.outer(u, W)
        1 * C ⊗ B                                        ~> np.multiply.outer(C, B)
        1 * u × v, [1, 2] × [3, 5]                       ~> np.cross(u, v), -1
        normalize(1 * B), normalize(-3)                  ~> (B / np.linalg.norm(B)), -1
        normalize([0, 0]), normalize(0)                  => [nan,nan]nan
        modulate(u, 1 * v), trace(1 * A), " ", trace(2 * identity[4]) ~> (u * v), np.trace(A), 8
        det(1 * A), " ", det(1 * C), " ", inv(4)         ~> np.linalg.det(A), np.linalg.det(C), 0.25
        inv(1 * A), inv(1 * C)                           ~> np.linalg.inv(A), np.linalg.inv(C)
        inv([[1, 2], [2, 4]]), inv([[0, 0], [0, 0]])     => [[inf,-inf],[-inf,inf]][[nan,nan],[nan,nan]]
    """
    check_claims(viz, dialect, table, declarations, names)


def signed_eigenvectors(matrix):
    """The frame that the rule for signs picks."""
    matrix = np.array(matrix, float)
    values = np.linalg.eigvalsh(matrix)[::-1]

    def aligned_sum(p, q):
        return p + q if p @ q > 0 else p - q

    def along(value):
        r = matrix - value * np.identity(len(matrix))
        if len(matrix) == 2:
            direction = aligned_sum(r[0], r[1])
        else:
            direction = aligned_sum(aligned_sum(np.cross(r[0], r[1]), np.cross(r[1], r[2])), np.cross(r[0], r[2]))
        return direction / np.linalg.norm(direction)

    if len(matrix) == 2:
        second = along(values[0])
        return [[second[1], -second[0]], second]
    middle = along(values[1])
    if values[0] - values[1] > values[1] - values[2]:
        return [along(values[0]), middle, np.cross(along(values[0]), middle)]
    return [np.cross(middle, along(values[2])), middle, along(values[2])]


@in_every_dialect
def test_eigensystems(viz, dialect):
    table = r"""
        evals([[1, 2], [99, -3]])                        ~> np.linalg.eigvalsh([[1, 2], [2, -3]])[::-1]
        evals([[1, 2, 3], [nan, -9, 5], [0, 0, 6]])      ~> np.linalg.eigvalsh([[1, 2, 3], [2, -9, 5], [3, 5, 6]])[::-1]
        evecs([[1, 2], [2, -3]])                         ~> frame([[1, 2], [2, -3]])
        evecs([[-4, -1], [-1, 3]])                       ~> frame([[-4, -1], [-1, 3]])
        evecs([[1, 2, 3], [2, -9, 5], [3, 5, 6]])        ~> frame([[1, 2, 3], [2, -9, 5], [3, 5, 6]])
        evecs([[9, -2, 3], [-2, 1, 1], [3, 1, 2]])       ~> frame([[9, -2, 3], [-2, 1, 1], [3, 1, 2]])
        evecs(3 * identity[3]), evecs(-2 * identity[2])  ~> np.identity(3), 1, 0, 0, 1
        evecs(0 * identity[3]), evals(0 * identity[3])   ~> np.identity(3), 0, 0, 0
        evals([[1, 0, 0], [0, 3, 0], [0, 0, 1.01]])      ~> 3, 1.01, 1
        evals([[0.0001, 0], [0, 0.0002]])[1] * 10000     ~> 1
        evals([[2e30, 1e30], [1e30, 2e30]])[0] / 1e30    ~> 3
        evals(1e-30 * [[2, 1, 0], [1, 2, 0], [0, 0, 5]])[1] * 1e30 ~> 3
        handedness(evecs([[2, 1, 1], [1, 2, 1], [1, 1, 2]])) ~> 1
    """
    declarations = "function real handedness(vec3[3] e) = e[0] × e[1] • e[2];"
    check_claims(viz, dialect, table, declarations, {"frame": signed_eigenvectors})


@in_every_dialect
def test_sequences(viz, dialect):
    declarations = """
        int[] none = {};
        real{2} halves = {1, 2};
        int[3][2] rows = {{1, 2, 3}, {4, 5, 6}};
        tensor[2][3] points = {[1, 2], [3, 4], [5, 6]};
        string[] words = {"a", "b"};
        function real[] widened(real[] s) = s;
        function int[] or_nothing(bool c) = {1} if c else {};
    """
    table = r"""
        {1, 2.5}, {[1, 2], [3, 4]}, {1 < 2}, {"a", "b"}, none, {} => {1,2.5}{[1,2],[3,4]}{true}{a,b}{}{}
        halves[0] / 2, " ", rows[1], rows{1}{2}, points[2], points[1][0], words[1] => 0.5 {4,5,6}6[5,6]3b
        length(rows), length(rows[0]), length(none), length(3..7), length(1..-5) => 23050
        (3..7)[1], " ", { i * i | i in 1..4 }[2], " ", ({1, 2} @ 3)[2] => 4 9 3
        none @ 1, 1 @ none, none @ none, {1, 2} @ {3}, (1..2) @ (5..6), {} @ 4 => {1}{1}{}{1,2,3}{1,2,5,6}{4}
        halves @ 3, 0.5 @ halves, words @ ("c" if 1 < 2 else "d") => {1,2,3}{0.5,1,2}{a,b,c}
        rows @ {7, 8, 9}, [0, 0] @ points                  => {{1,2,3},{4,5,6},{7,8,9}}{[0,0],[1,2],[3,4],[5,6]}
        widened({1, 2})[0] / 2, widened({}), or_nothing(1 < 2), or_nothing(2 < 1) => 0.5{}{1}{}
        {1} if 1 > 2 else {2, 3}                           => {2,3}
        { p[1] | p in points }, { i % 2 == 0 | i in 1..3 }, { i | i in none } => {2,4,6}{false,true,false}{}
        { sum{ i * j | j in 1..i } | i in 1..3 }           => {1,6,18}
        { {i, -i} | i in { k + 1 | k in 0..1 } }           => {{1,-1},{2,-2}}
    """
    check_claims(viz, dialect, table, declarations)


@in_every_dialect
def test_reductions(viz, dialect):
    table = r"""
        all{ i > 0 | i in 1..3 }, all({ i > 1 | i in 1..3 }), all({1 < 2, 2 < 3}) => truefalsetrue
        exists{ i > 2 | i in 1..3 }, exists{ i > 3 | i in 1..3 }                  => truefalse
        all{ false | i in 1..0 }, exists{ true | i in 1..0 }                      => truefalse
        sum{ i | i in 1..100 }, " ", sum(1..4) / 4, " ", sum({0.5, 1}), " ", product(1..5) => 5050 2 1.5 120
        sum{ 1.0 | i in 1..0 }, " ", product{ 2.0 | i in 1..0 }, " ", sum(1..0), " ", product(1..0) => 0 1 0 1
        max({3, -1, 7}), " ", min({3, -1, 7}), " ", max({nan, 1, nan}), " ", min({2, nan}) => 7 -1 1 2
        max{ 1.0 | i in 1..0 }, " ", min{ 1.0 | i in 1..0 }, " ", max{ nan | i in 0..40 } => -inf inf -inf
        mean(1..4), " ", variance(1..4), " ", mean(1..0), " ", variance(1..0), " ", variance({7}) => 2.5 1.25 nan nan 0
        maxr{ i | i in 1..3 } / 2, " ", minr{ i | i in 1..3 } / 2, " ", maxr{ i | i in 1..0 } => 1.5 0.5 -inf
        variance{ 10000.0 + i % 2 | i in 0..99 }                                  => 0.25
        mean({2000000000, 2000000000}) / 1e9, " ", sum{ [i, 1] | i in 1..3 }      => 2 [6,3]
    """
    check_claims(viz, dialect, table)


@at_both_widths
def test_what_viz_adds(viz, flags):
    declarations = """
        struct Hit { real t; int[2] cell; }
        function auto twice(auto x) = x + x;
        function string kind(int x) = "int";
        function string kind(real x) = "real";
        function string kind(auto x) = "other";
    """
    table = r"""
        long(2147483647) + 1, " ", 4294967296 * 2, " ", real(4294967296) / 4 => 2147483648 8589934592 1.07374182e+09
        int(-2.9), " ", int(1e30), " ", int(-1e30), " ", int(nan * 1), " ", int(1 < 2) => -2 2147483647 -2147483648 0 1
        long(-2.9), " ", long(1e30), " ", long(nan * 1), " ", long(2 < 1)     => -2 9223372036854775807 0 0
        int(4294967296), " ", int(-4294967297), " ", int(long(5))             => 2147483647 -2147483648 5
        1 << 2 + 1, " ", -9 >> 1, " ", 1 << 3 < 9, " ", long(1) << 40, " ", 1 << 33 => 8 -5 true 1099511627776 2
        bitand(12, 10), " ", bitor(12, 10), " ", bitxor(12, 10)               => 8 14 6
        popcount(255), " ", popcount(-1), " ", popcount(long(-1))             => 8 32 64
        {1, 2} + {3, 4}, {1, 2} - {3, 5}, 2 * {1, 2}, {7, -7} / 2, -{1, 2}    => {4,6}{-2,-3}{2,4}{3,-3}{-1,-2}
        {1, 2} == {1, 2}, {1, 2} != {1, 3}, vec2({1, 2}) / 2, vec3({1, 2, 3}) => truetrue[0.5,1][1,2,3]
        dot([1, 2], [3, 4]), cross([1, 0, 0], [0, 1, 0]), outer([1, 2], [1, 3]) => 11[0,0,1][[1,3],[2,6]]
        isnan(0.0 / 0), isnan(inf * 1), pi == π                               => truefalsetrue
        random(1, 2) == random(1, 2), random(1, 2) != random(2, 1), random(7) == random(long(7)) => truetruetrue
        all{ 0 <= random(i) && random(i) < 1 | i in 0..999 }, |mean{ random(i, 3) | i in 0..9999 } - 0.5| < 0.02
            => truetrue
        { 10 * i + j | i in 1..3, j in 1..i where j != 2 }, indices({5, 6})   => {11,21,31,33}{0,1}
        sum{ i * j | i in 1..3, j in 1..2 where i != j }, mean({[1, 2], [3, 6]}) => 13[2,4]
        Hit(1, {2, 3}).cell[1], { Hit(i, {i, -i}) | i in 1..2 }[1].cell, Hit(1, {2, 3}) => 3{2,-2}(1,{2,3})
        twice(2), twice([1, 2]), kind(1), kind(1.0), kind([1, 2])             => 4[2,4]intrealother
    """
    check_claims(viz, replace(VIZ, flags=tuple(flags)), table, declarations)


def test_a_part_of_a_constant_sequence_gives_sizes(viz):
    source = """
        const int[] S = {2, 3, 4, 5};
        main { print(zeros[length(S[1..2])], zeros[S[1..2][0]], zeros[sum(S[0..0] @ S[3..2])]); }
    """
    assert viz.run(source).stdout == "[0,0][0,0,0][0,0]"
    assert "cannot compute" in viz.refuse("const int[] S = {2, 3}; main { print(zeros[length(S[0..2])]); }")
