// A plane of an image or a grid: a picture, or samples seen through a window.

import { Legend, MAP_CHOICES, colourTable } from "./colours.js";
import { button, element, labelled, menu, showText, textField } from "./dom.js";
import { brief, clamp, isReal, nudgedReal, toNumber, toResolution } from "./numbers.js";
import { add, norm, scaled } from "./vectors.js";

const AXIS_NAMES = ["x", "y", "z"];
const MOST_COMPONENTS = 64;

// What pictures and samples share: fitting the plane to the stage, and choosing a volume's slice.
class GridView {
    canvas = element("canvas", { className: "picture" });
    roots = [this.canvas];
    options = {};
    #placing = { zoom: 1, x: 0, y: 0 };
    #pointer = [NaN, NaN];

    constructor(page, output) {
        Object.assign(this, { page, output });
        const across = (axis) => this.#choose({ axis: Number(axis), index: undefined });
        const oninput = () => this.#choose({ index: this.slider.valueAsNumber }, {});
        this.slider = element("input", { type: "range", min: 0, oninput });
        this.sliceNumber = element("output");
        this.sliceTools = [
            labelled(
                "Axis",
                menu(
                    AXIS_NAMES.map((name, axis) => [axis, name]),
                    2,
                    across,
                ),
            ),
            labelled("Slice", this.slider, this.sliceNumber),
        ];
        for (const tool of this.sliceTools) tool.hidden = true;
    }

    #choose(options, gesture) {
        Object.assign(this.options, options);
        this.page.lookAgain(gesture);
    }

    get #isVolume() {
        return this.grid?.sizes.length === 3;
    }

    get turn() {
        if (!this.#isVolume) return undefined;
        return (pages) => {
            this.slider.valueAsNumber += pages;
            this.slider.oninput();
        };
    }

    show(answer) {
        const { sizes, axes, index, width, height } = (this.grid = answer.grid);
        for (const tool of this.sliceTools) tool.hidden = !this.#isVolume;
        if (this.#isVolume) {
            this.slider.max = sizes[axes[2]] - 1;
            this.slider.value = this.options.index ?? index;
            this.sliceNumber.value = index;
        }
        if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
        this.isEmpty = width * height === 0;
        this.size = sizes.join(" × ");
        this.resize();
    }

    // Row 0 is at the top, as in a file, unless the rows climb along the world's z.
    get #isFlipped() {
        const direction = this.grid.directions[this.grid.axes[1]];
        return this.#isVolume && direction[2] > 0.7 * norm(direction);
    }

    // `fill(bytes, first, count, start)` makes `count` pixels from the element `first` on, at `bytes[start]`.
    paint(fill) {
        const { width, height } = this.grid;
        if (this.isEmpty) return;
        if (this.image?.width !== width || this.image.height !== height) this.image = new ImageData(width, height);
        const { image } = this;
        for (let y = 0, flips = this.#isFlipped; y < height; y++)
            fill(image.data, y * width, width, 4 * width * (flips ? height - 1 - y : y));
        this.canvas.getContext("2d").putImageData(image, 0, 0);
        this.hover(...this.#pointer);
    }

    resize() {
        if (!this.grid || this.isEmpty) return;
        const { sizes, axes, directions } = this.grid;
        const { clientWidth, clientHeight } = this.page.stage;
        const { zoom, x, y } = this.#placing;
        const extent = this.shape ?? [0, 1].map((i) => sizes[axes[i]] * norm(directions[axes[i]]));
        const [width, height] = scaled(extent, zoom * Math.min(clientWidth / extent[0], clientHeight / extent[1]));
        this.box = { left: (clientWidth - width) / 2 + x, top: (clientHeight - height) / 2 + y, width, height };
        for (const [side, pixels] of Object.entries(this.box)) this.canvas.style[side] = `${pixels}px`;
        this.canvas.classList.toggle("blocky", !this.shape && width > 2 * this.canvas.width);
    }

    drag({ dx, dy }) {
        this.#placing.x += dx;
        this.#placing.y += dy;
        this.resize();
    }

    zoom(factor, x, y) {
        const { clientWidth, clientHeight } = this.page.stage;
        const before = this.#placing;
        const zoom = clamp(0.2, 200, before.zoom * factor);
        const about = (fixed, offset) => fixed + ((offset - fixed) * zoom) / before.zoom;
        this.#placing = { zoom, x: about(x - clientWidth / 2, before.x), y: about(y - clientHeight / 2, before.y) };
        this.resize();
    }

    home() {
        this.#placing = { zoom: 1, x: 0, y: 0 };
        this.resize();
    }

    hover(x, y) {
        this.#pointer = [x, y];
        this.page.readOut(this.box && this.valueAt ? this.#describe(x, y) : "");
    }

    #describe(x, y) {
        const { width, height, thinning, axes, index, sizes, origin, directions } = this.grid;
        const column = Math.floor(((x - this.box.left) / this.box.width) * width);
        const line = Math.floor(((y - this.box.top) / this.box.height) * height);
        if (!(column >= 0 && column < width && line >= 0 && line < height)) return "";
        const row = this.#isFlipped ? height - 1 - line : line;
        const place = sizes.map((_, axis) => [column * thinning, row * thinning, index][axes.indexOf(axis)]);
        const world = place
            .reduce((sum, i, axis) => add(sum, scaled(directions[axis], i)), origin)
            .slice(0, place.length);
        const position = world.map((coordinate) => toResolution(coordinate, norm(directions[0]) / 10)).join(", ");
        const where = position === place.join(", ") ? "" : `  at (${position})`;
        return `[${place.join(", ")}] = ${this.valueAt(row * width + column)}${where}`;
    }
}

export class PictureView extends GridView {
    tools = this.sliceTools;

    get hint() {
        return "Drag to move · wheel to zoom · double-click to fit";
    }

    show(answer) {
        super.show(answer);
        const colours = (this.colours = answer.blocks.colours);
        const parts = this.output.width;
        this.paint((bytes, first, count, start) => {
            if (parts === 4) return bytes.set(colours.subarray(4 * first, 4 * (first + count)), start);
            for (let from = 3 * first, to = start, end = start + 4 * count; to < end; from += 3, to += 4) {
                bytes[to] = colours[from];
                bytes[to + 1] = colours[from + 1];
                bytes[to + 2] = colours[from + 2];
                bytes[to + 3] = 255;
            }
        });
    }

    valueAt = (pixel) => this.colours.subarray(this.output.width * pixel, this.output.width * (pixel + 1)).join(" ");
}

export class SamplesView extends GridView {
    #map = "gray";
    #window = null; // the level and the width, once they have been set
    #legend = new Legend();

    constructor(page, output) {
        super(page, output);
        const field = (part) => {
            const take = (word) => this.#setWindow({ ...this.#levels(), [part]: toNumber(word.trim()) });
            const isValid = (word) => isReal(word) && Number.isFinite(toNumber(word.trim()));
            return textField({ isValid, take, nudged: nudgedReal, className: part });
        };
        this.fields = { level: field("level"), width: field("width") };
        const components = Array.from({ length: Math.min(MOST_COMPONENTS, output.width) }, (_, i) => [
            i,
            `component ${i}`,
        ]);
        const chooseComponent = (component) => {
            this.#window = null;
            this.options.component = Number(component);
            page.lookAgain();
        };
        const chooseMap = (map) => {
            this.#map = map;
            this.#repaint();
        };
        this.tools = [
            ...this.sliceTools,
            ...(output.width > 1 ? [labelled("Show", menu([[-1, "norm"], ...components], -1, chooseComponent))] : []),
            labelled("Level", this.fields.level),
            labelled("Window", this.fields.width),
            button("Auto", () => this.#setWindow(null), { title: "Span the data's range" }),
            menu(MAP_CHOICES, this.#map, chooseMap, { "aria-label": "Colour map" }),
            this.#legend.root,
        ];
    }

    get hint() {
        const wheel = this.turn ? "wheel for slices · Ctrl-wheel to zoom" : "wheel to zoom";
        return `Drag for window and level · Shift-drag to move · ${wheel}`;
    }

    #levels = () =>
        this.#window ?? { level: this.range[0] / 2 + this.range[1] / 2, width: this.range[1] - this.range[0] };

    #setWindow(window) {
        this.#window = window;
        this.#repaint();
    }

    #repaint() {
        if (!this.samples) return;
        const { level, width } = this.#levels();
        const resolution = Math.abs(width) / 1000;
        showText(this.fields.level, toResolution(level, resolution));
        showText(this.fields.width, toResolution(width, resolution));
        this.#legend.show(this.#map, [level - width / 2, level + width / 2]);
        const table = new Uint32Array(colourTable(this.#map).buffer);
        const [samples, gain] = [this.samples, 255 / (width || Number.MIN_VALUE * 1e20)];
        this.paint((bytes, first, count, start) => {
            const pixels = new Uint32Array(bytes.buffer, start, count);
            for (let i = 0; i < count; i++) {
                const shade = Math.round(clamp(0, 255, 127.5 + (samples[first + i] - level) * gain));
                pixels[i] = Number.isNaN(shade) ? 0 : table[shade];
            }
        });
    }

    show(answer) {
        super.show(answer);
        this.samples = answer.blocks.samples;
        this.range = answer.range.includes(null) ? [0, 1] : answer.range;
        this.#repaint();
    }

    valueAt = (pixel) => brief(this.samples[pixel], 7);

    drag(move) {
        if (move.pans) return super.drag(move);
        if (!this.samples) return;
        const { level, width } = this.#levels();
        const span = width || 1;
        this.#setWindow({ level: level + (move.dy * Math.abs(span)) / 300, width: span * Math.exp(move.dx / 200) });
    }

    home() {
        super.home();
        this.#setWindow(null);
    }
}

// Such a view, with its gestures handed to the program's camera.
const throughCamera = (View) =>
    class extends View {
        valueAt = null;
        takesDrafts = true;

        get hint() {
            return "Drag to orbit · Shift-drag to pan · wheel to zoom · double-click to reset";
        }

        // A draft takes the place of the whole picture, though its sides are rounded otherwise. It keeps that picture's
        // range, or the window would flicker.
        show(answer, isDraft) {
            if (!isDraft || !this.shape) this.shape = answer.grid.sizes;
            super.show(isDraft && this.range ? { ...answer, range: this.range } : answer);
        }

        drag(move) {
            this.page.camera.drag(move, this.box?.height ?? this.page.stage.clientHeight);
        }

        zoom(factor) {
            this.page.camera.zoom(factor);
        }

        home() {
            this.page.camera.home();
        }

        settle() {
            this.page.settle();
        }
    };

export const CameraPictureView = throughCamera(PictureView);
export const CameraSamplesView = throughCamera(SamplesView);
