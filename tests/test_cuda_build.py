"""Building for CUDA, and what a program says where it cannot run."""

import pytest

from support import ROOT, execute

# Between them they have probes, eigensystems, stencils, queries, births, sequences in lanes, text, sorts and scans.
EXAMPLES = ["boids", "heat", "histogram", "ridges", "sieve", "tracts"]
HELLO = 'main { print("hello"); }'


@pytest.fixture(scope="module", autouse=True)
def has_cuda(module_viz):
    if not (module_viz.path.parents[1] / "lib/libviz_cuda.a").exists():
        assert "built without CUDA" in module_viz.refuse(HELLO, "--target=cuda")
        pytest.skip("vizc was built without CUDA")


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_compile_and_link(viz, name):
    flags = ["--double", "--long-int"] if name == "ridges" else []
    program = viz.compile(ROOT / f"examples/{name}.viz", "--target=cuda", *flags)
    assert b"kernel1_entry" in program.path.read_bytes()


def test_without_a_gpu_nothing_runs(viz):
    program = viz.compile(HELLO, "--target=cuda")
    run = program.attempt(environment={"CUDA_VISIBLE_DEVICES": ""})
    assert "CUDA: no NVIDIA driver is installed" in run.refusal() or "CUDA: no GPU is visible" in run.refusal()
    assert run.stdout == ""
    assert "Usage" in execute([program.path, "--help"], viz.folder).succeeded().stdout


def test_paths_and_names_stay_text(viz):
    """nvcc runs a shell, and its headers define M_PI_2 and M_PI_4."""
    folder = viz.folder / 'a$b `c "d" \\図'
    folder.mkdir()
    source = "input real a; output real[] o = { a * M_PI | M_PI in 0..9 };"
    viz.command("--exec", "-g", "--target=cuda", viz.write(source, folder / "prog.viz")).succeeded()
    assert sorted(path.name for path in folder.iterdir()) == ["prog", "prog.viz"]


def test_a_missing_toolkit_is_named(viz):
    run = viz.command("--exec", "--target=cuda", viz.write(HELLO), NVCC="no-such-nvcc")
    assert "cannot find the CUDA compiler 'no-such-nvcc'" in run.refusal()
