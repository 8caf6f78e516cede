"""Random programs, whose results must not depend on how they are built. `__main__.py` runs many."""
