// A mesh, points or paths, which the browser draws, so that orbiting them does not run the program.

import { Legend, MAP_CHOICES, colourTable } from "./colours.js";
import { clearedContext, element, fitCanvas, labelled, menu, setChoices } from "./dom.js";
import { clamp, toResolution } from "./numbers.js";
import { Painter, headingsOf, isConstant } from "./painter.js";
import { add, approached, axesOf, distanceOf, dot, dragged, norm, scaled, subtract, unit } from "./vectors.js";

const TANGENT = Math.tan(Math.PI / 12); // of half the field of view
const AXES = [
    ["x", "#ff8a80"],
    ["y", "#8fdc8f"],
    ["z", "#82b8ff"],
];

// A page may have only a few WebGL canvases, so all shapes share one.
let painter;

export class ShapeView {
    options = { colouring: 0 };
    hint = "Drag to orbit · Shift-drag to pan · wheel to zoom · double-click to fit";
    #axes = element("canvas", { className: "axes" });
    #legend = new Legend();
    #map = "viridis";
    #camera = null;
    #hasMoved = false;
    #paintIsDue = false;

    constructor(page) {
        painter ??= new Painter();
        this.page = page;
        this.canvas = painter.canvas;
        this.roots = [this.canvas, this.#axes];
        this.colourings = menu([], 0, (colouring) => {
            this.options.colouring = Number(colouring);
            page.lookAgain();
        });
        const chooseMap = (map) => {
            this.#map = map;
            this.resize();
        };
        this.maps = menu(MAP_CHOICES, this.#map, chooseMap, { "aria-label": "Colour map" });
        this.pointSize = element("input", {
            type: "range",
            min: -3,
            max: 2,
            step: 0.1,
            value: 0,
            oninput: () => this.resize(),
        });
        this.tools = [
            labelled("Colour", this.colourings),
            this.maps,
            this.#legend.root,
            labelled("Point size", this.pointSize),
        ];
        for (const tool of this.tools) tool.hidden = true;
    }

    show({ shape, blocks, range }) {
        blocks.headings = headingsOf(blocks);
        Object.assign(this, { shape, blocks, range: range.includes(null) ? [0, 1] : range });
        const counts = Object.entries({ triangle: 3, line: 2, point: 1 })
            .map(([noun, corners]) => [noun, blocks[`${noun}s`].length / corners])
            .filter(([, count]) => count > 0);
        this.size = counts
            .map(([noun, count]) => `${count.toLocaleString("en")} ${noun}${count > 1 ? "s" : ""}`)
            .join(", ");
        this.isEmpty = counts.length === 0;
        this.notice = painter.gl ? "" : "This browser has no WebGL 2, which drawing meshes and points needs.";
        const unvalued = blocks.lines.length > 0 ? "direction" : "plain";
        const choices = [[-1, unvalued], ...shape.colourings.map((name, i) => [i, name])];
        setChoices(this.colourings, choices, blocks.values.length ? this.options.colouring : -1);
        this.colourings.parentElement.hidden = shape.colourings.length === 0;
        this.maps.hidden = this.#legend.root.hidden = blocks.values.length === 0 || isConstant(this.range);
        this.pointSize.parentElement.hidden = blocks.points.length === 0;
        if (!this.isEmpty && !this.#hasMoved && !this.#isWellFramed()) this.#frame();
        this.#paint();
    }

    get #radius() {
        return norm(this.shape.extent) / 2 || 1;
    }

    #framingDistance = () => this.#radius / Math.sin(Math.atan(TANGENT));

    // A camera that followed every step would hide the motion.
    #isWellFramed() {
        if (!this.#camera) return false;
        const share = this.#framingDistance() / distanceOf(this.#camera);
        return (
            share > 0.4 &&
            share + norm(subtract(this.shape.centre, this.#camera.at)) / distanceOf(this.#camera) / TANGENT < 1.25
        );
    }

    // A flat shape is seen face on.
    #frame() {
        const flat = this.shape.extent.findLastIndex((length) => length <= 1e-6 * this.#radius);
        const from =
            flat < 0
                ? unit([2, -3, 1.6])
                : [
                      [1, 0, 0],
                      [0, -1, 0],
                      [0, 0, 1],
                  ][flat];
        const at = this.shape.centre;
        this.#camera = {
            at,
            eye: add(at, scaled(from, this.#framingDistance())),
            up: flat === 2 ? [0, 1, 0] : [0, 0, 1],
        };
    }

    #paint() {
        if (!painter.gl || !this.shape || !this.#axes.isConnected) return;
        if (!this.#camera) this.#frame();
        fitCanvas(this.canvas);
        const { right, top, back } = axesOf(this.#camera);
        const axes = [right, top, back];
        const scale = 1 / this.#radius;
        const toCentre = subtract(this.shape.centre, this.#camera.eye);
        const usualRadius = clamp(0.002, 0.025, 0.7 / Math.sqrt(this.blocks.points.length + 1));
        painter.paint({
            blocks: this.blocks,
            extent: this.shape.extent,
            range: this.range,
            table: colourTable(this.#map),
            axes,
            shift: axes.map((axis) => scale * dot(axis, toCentre)),
            scale,
            tangent: TANGENT,
            pointRadius: usualRadius * 2 ** this.pointSize.valueAsNumber,
        });
        this.#legend.show(this.#map, this.range);
        this.#paintAxes(right, top);
        this.page.readOut(this.isEmpty ? "" : AXES.map(([name], axis) => `${name} ${this.#bounds(axis)}`).join("   "));
    }

    #bounds(axis) {
        const ends = [-0.5, 0.5].map((side) => this.shape.centre[axis] + side * this.shape.extent[axis]);
        return ends.map((end) => toResolution(end, this.#radius / 100)).join(" … ");
    }

    #paintAxes(right, top) {
        const { context, width } = clearedContext(this.#axes);
        Object.assign(context, {
            font: "12px system-ui, sans-serif",
            textAlign: "center",
            textBaseline: "middle",
            lineWidth: 1.5,
        });
        AXES.forEach(([name, colour], axis) => {
            const tip = (length) => [width / 2 + length * right[axis], width / 2 - length * top[axis]];
            context.strokeStyle = context.fillStyle = colour;
            context.beginPath();
            context.moveTo(...tip(0));
            context.lineTo(...tip(26));
            context.stroke();
            context.fillText(name, ...tip(35));
        });
    }

    resize() {
        if (this.#paintIsDue) return;
        this.#paintIsDue = true;
        requestAnimationFrame(() => {
            this.#paintIsDue = false;
            this.#paint();
        });
    }

    #move(moved) {
        if (!this.#camera) return;
        this.#camera = moved(this.#camera);
        this.#hasMoved = true;
        this.resize();
    }

    drag(move) {
        const side = Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
        this.#move((camera) => dragged(camera, move, 2 * TANGENT * distanceOf(camera), side));
    }

    zoom(factor) {
        this.#move((camera) => approached(camera, factor));
    }

    home() {
        this.#camera = null;
        this.#hasMoved = false;
        this.resize();
    }
}
