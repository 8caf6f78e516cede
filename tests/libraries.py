"""What the tests of libraries share."""


def is_sanitized(compiler):
    """Whether this build's libraries need a host program that has the sanitizers."""
    return b"__asan_init" in (compiler.path.parent.parent / "lib/libviz.a").read_bytes()
