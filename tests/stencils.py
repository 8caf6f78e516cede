"""A loop of stencil steps, and its model in NumPy."""

import numpy as np

from convolution import PAD_MODES

# Each step reads lopsidedly, as far as the inputs say, and also reads an image that no step makes.
STEPS = """
    input image(3)[] initial;
    input int[3] reach;
    input int steps;
    input int mode;
    input int kept;
    output image(3)[] result;
    output image(3)[] snapshot;
    output real[] peeks;
    main {
        auto u = initial;
        snapshot = initial;
        peeks = {0};
        foreach (step in 1..steps) {
            auto v = u if mode == 0 else wrap(u) if mode == 1 else mirror(u) if mode == 2
                else reflect(u) if mode == 3 else pad(u, 7);
            u = [ (v[p - reach] + v[p + {1, 0, 0}] + v[p + {0, reach[1], 0}]) / 4 + initial[p] / step
                | p in voxels(v) ];
            if (step == kept) snapshot = u;
            if (step == kept + 2) peeks = peeks @ u[1, 2, 0];
        }
        result = u;
    }"""


def shifted(u, offset, mode):
    """u[p + offset], with the offset's x first."""
    margin = max(map(abs, offset))
    padded = np.pad(u, margin, list(PAD_MODES.values())[mode]) if mode < 4 else np.pad(u, margin, constant_values=7)
    return padded[tuple(slice(margin + k, margin + k + n) for k, n in zip(offset[::-1], u.shape, strict=True))]


def states_of_steps(initial, reach, mode, steps):
    states = [initial.astype(float)]
    for step in range(1, steps + 1):
        offsets = [-k for k in reach], [1, 0, 0], [0, reach[1], 0]
        states.append(sum(shifted(states[-1], offset, mode) for offset in offsets) / 4 + states[0] / step)
    return states
