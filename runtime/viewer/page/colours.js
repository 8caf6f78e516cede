// Colour maps, and colours as lists of numbers from 0 to 1.

import { element } from "./dom.js";
import { clamp, toResolution } from "./numbers.js";

const MAPS = {
    gray: ["#000000", "#ffffff"],
    viridis: ["#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"],
    coolwarm: ["#3b4cc0", "#6282ea", "#8db0fe", "#b8d0f9", "#dddddd", "#f5c4ad", "#f49a7b", "#de604d", "#b40426"],
};

export const MAP_CHOICES = Object.keys(MAPS).map((name) => [name, name]);

export const fromHex = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);

export function toHex(colour) {
    const bytes = colour.slice(0, 3).map((x) => Math.round(255 * clamp(0, 1, x || 0)));
    return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export const mixed = (a, b, share) => a.map((x, i) => x + share * (b[i] - x));

// 256 colours, each as the bytes red, green, blue and alpha.
export function colourTable(name) {
    const stops = MAPS[name].map(fromHex);
    const table = new Uint8ClampedArray(4 * 256).fill(255);
    for (let i = 0; i < 256; i++) {
        const place = (i / 255) * (stops.length - 1);
        const below = Math.min(stops.length - 2, Math.floor(place));
        table.set(
            mixed(stops[below], stops[below + 1], place - below).map((x) => 255 * x),
            4 * i,
        );
    }
    return table;
}

export class Legend {
    root = element("div", { className: "legend" }, element("span"), element("span"), element("span"));

    show(map, range) {
        const [least, ramp, most] = this.root.children;
        [least.textContent, most.textContent] = range.map((x) => toResolution(x, Math.abs(range[1] - range[0]) / 100));
        ramp.style.background = `linear-gradient(to right, ${MAPS[map].join(", ")})`;
    }
}
