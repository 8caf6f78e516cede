// Moves a program's own camera, by setting its inputs.

import { brief, clamp, toResolution } from "./numbers.js";
import { approached, distanceOf, dragged } from "./vectors.js";

const GESTURE = { keepsChoices: true };
const tangentOf = (fov) => Math.tan((fov * Math.PI) / 360);

export class ProgramCamera {
    constructor(inputs, parts) {
        Object.assign(this, { inputs, parts });
    }

    #pose() {
        const { eye, at, up } = this.parts;
        const read = (input, usual) => (input ? this.inputs.numbers(input) : usual);
        return { eye: read(eye), at: read(at, [0, 0, 0]), up: read(up, [0, 0, 1]) };
    }

    // Both ends are set, since a program that chose them would choose the other afresh.
    #move(pose) {
        if (![...pose.eye, ...pose.at].every(Number.isFinite)) return;
        const words = (point) => point.map((x) => toResolution(x, distanceOf(pose) / 1e4));
        const changes = [[this.parts.eye, words(pose.eye)]];
        const { at } = this.parts;
        const hasMoved = at && pose.at.some((x, i) => x !== this.inputs.numbers(at)[i]);
        if (at) changes.push([at, hasMoved ? words(pose.at) : this.inputs.shown(at)]);
        this.inputs.set(changes, GESTURE);
    }

    #fov = () => (this.parts.fov ? this.inputs.numbers(this.parts.fov)[0] : NaN);

    drag(move, height) {
        if (move.pans && !this.parts.at) return;
        const pose = this.#pose();
        this.#move(dragged(pose, move, distanceOf(pose) * (2 * tangentOf(this.#fov()) || 1), height));
    }

    // Narrowing the view leaves the eye where a program's clipping distances expect it.
    zoom(factor) {
        if (!(this.#fov() > 0)) return this.#move(approached(this.#pose(), factor));
        const fov = clamp(0.01, 150, (Math.atan(tangentOf(this.#fov()) / factor) * 360) / Math.PI);
        this.inputs.set([[this.parts.fov, [brief(fov, 5)]]], GESTURE);
    }

    home() {
        this.inputs.reset(Object.values(this.parts));
    }
}
