// The names and types by which inputs are a camera, a picture's size, a transfer function or a colour.

// Case, dots and underscores make no difference, so `camEye`, `cam_eye` and the member `cam.eye` are alike.
const plain = (input) => input.name.toLowerCase().replace(/[._]/g, "");

function named(inputs, pattern, type) {
    return inputs.find((input) => input.isSettable && pattern.test(plain(input)) && type.test(input.type));
}

export function findCamera(inputs) {
    const part = (name, type) => named(inputs, new RegExp(`^(cam|camera)?${name}$`), type);
    const eye = part("eye", /^vec3$/);
    return eye && { eye, at: part("at", /^vec3$/), up: part("up", /^vec3$/), fov: part("fov", /^real$/) };
}

// Without a camera, such names may as well be the sizes of a simulation.
export function findSize(inputs) {
    const size = [/^(width|(i|img)?resu)$/, /^(height|(i|img)?resv)$/].map((name) => named(inputs, name, /^int$/));
    return findCamera(inputs) && size.every(Boolean) ? size : undefined;
}

export function findTransfer(inputs) {
    const knots = named(inputs, /knots$/, /^real\[\d+\]$/);
    const colours = knots && named(inputs, /colou?rs$/, new RegExp(`^vec4\\[${knots.width}\\]$`));
    return colours && knots.width >= 2 ? { knots, colours } : undefined;
}

export const isColour = (input) => /^vec[34]$/.test(input.type) && /colou?r|rgb|tint/.test(plain(input));

// A description such as "the angle, from 0 to 90" gives a slider its ends.
export function statedRange(input) {
    const number = String.raw`(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)`;
    const ends = input.description
        .match(new RegExp(`\\bfrom ${number} to ${number}`))
        ?.slice(1)
        .map(Number);
    return ends && ends[0] < ends[1] ? ends : undefined;
}
