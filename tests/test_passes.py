"""What the passes promise beyond right answers, read from the printed IR."""

import re

RAYS = """
    input image(3)[] u;
    input vec3 eye = [1, 2, 3];
    field#2(3)[] F = bspln3 ⊛ u;
    strand Ray(int x, int y) {
        real t = 0;
        output real light = 0;
        update {
            vec3 p = eye + t * [x, y, 1];
            real unused = sin(t);
            if (F(p) > exp(eye[0]))
                light += |∇F(p)| + |∇⊗∇F(p)| + ∇F(p)[0];
            t += 1;
            if (t > 9) stabilize;
        }
    }
    create_array { Ray(x, y) | y in 0..3, x in 0..3 }"""


def dump(viz, source, after="variance"):
    return viz.command("--verify-ir", f"--dump-ir={after}", viz.write(source)).succeeded().stdout


def test_the_first_form_has_tensors_and_fields(viz):
    text = dump(viz, RAYS, "lower")
    assert "= field @" in text and ": mat3" in text


def test_derivatives_fuse_but_stay_behind_their_test(viz):
    value, derivatives = (line for line in dump(viz, RAYS).splitlines() if " = probes " in line)
    assert value.count("bspln3") == 1
    assert derivatives.count("bspln3") == 3 + 6
    assert derivatives.index("%") > value.index("%")


def test_uniform_work_goes_to_the_host_and_dead_work_goes(viz):
    text = dump(viz, RAYS)
    assert text.index("= exp ") < text.index("= launch ")
    assert "= sin " not in text


def test_a_counter_stays_uniform_until_lanes_leave_at_different_times(viz):
    text = dump(
        viz,
        """function int root(int n) { int k = 0; while (k * k < n) k += 1; return k; }
           output int[] roots = { root(n) | n in 0..99 }; main { }""",
    )
    assert re.search(r"%k\.\d+: varying int = masked loop @\d+ 0 \{ %k\.\d+: int ->", text)
    assert "consecutive int" in text


def test_reductions_over_one_domain_share_a_launch(viz):
    source = "input real[] s; main { print(min(s), max(s), mean(s), sum{ x * x | x in s }); }"
    assert dump(viz, source).count("= launch ") == 1


def test_an_unused_result_is_not_computed(viz):
    source = "input image(2)[] u; auto v = [ 2 * u[p] | p in voxels(u) ]; main { print(size(u)); }"
    assert "launch" not in dump(viz, source)


def test_a_sequence_with_one_owner_grows_in_place(viz):
    source = "output int[] s; main { int[] t = {}; foreach (i in 1..9) t = t @ i; s = t; }"
    assert "retain" not in dump(viz, source)
