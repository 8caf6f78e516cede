// Vectors of three numbers, and a camera `{ eye, at, up }` that turns about `at` like a turntable.

import { clamp } from "./numbers.js";

export const add = (a, b) => a.map((x, i) => x + b[i]);
export const subtract = (a, b) => a.map((x, i) => x - b[i]);
export const scaled = (a, factor) => a.map((x) => x * factor);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const norm = (a) => Math.hypot(...a);
export const unit = (a) => scaled(a, 1 / norm(a));

// Straight above or below, `up` would no longer say which way is right.
const NEAREST_TO_POLE = 0.02;

export const distanceOf = (camera) => norm(subtract(camera.eye, camera.at));

// The picture's axes. `back` points at the viewer.
export function axesOf({ eye, at, up }) {
    const back = unit(subtract(eye, at));
    const sides = [up, [0, 1, 0], [1, 0, 0]].map((upward) => cross(unit(upward), back));
    const right = unit(sides.find((side) => norm(side) > 1e-6) ?? [1, 0, 0]);
    return { right, top: cross(back, right), back };
}

// The scene follows the pointer: angles to the right and downwards move the eye to the left and upwards.
export function orbited(camera, rightward, downward) {
    const { right, back } = axesOf(camera);
    const up = unit(camera.up);
    const fromPole = Math.acos(clamp(-1, 1, dot(back, up)));
    const tilt = clamp(NEAREST_TO_POLE, Math.PI - NEAREST_TO_POLE, fromPole - downward);
    const level = add(scaled(cross(right, up), Math.cos(rightward)), scaled(right, -Math.sin(rightward)));
    const direction = add(scaled(up, Math.cos(tilt)), scaled(level, Math.sin(tilt)));
    return { ...camera, eye: add(camera.at, scaled(direction, distanceOf(camera))) };
}

export function panned(camera, rightward, downward) {
    const { right, top } = axesOf(camera);
    const shift = add(scaled(right, -rightward), scaled(top, downward));
    return { ...camera, eye: add(camera.eye, shift), at: add(camera.at, shift) };
}

export const approached = (camera, factor) => ({
    ...camera,
    eye: add(camera.at, scaled(subtract(camera.eye, camera.at), 1 / factor)),
});

// `span` is how much of the world the picture shows from top to bottom, and `height` that in pixels.
export function dragged(camera, { dx, dy, pans }, span, height) {
    if (pans) return panned(camera, (dx * span) / height, (dy * span) / height);
    return orbited(camera, (Math.PI * dx) / height, (Math.PI * dy) / height);
}
