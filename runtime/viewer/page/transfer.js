// The editor of a transfer function: points of value, colour and opacity, over the data's histogram.

import { fromHex, mixed, toHex } from "./colours.js";
import { button, clearedContext, element, labelled, showText, textField } from "./dom.js";
import { brief, clamp, isReal, nudgedReal, roundUp, toNumber, toResolution } from "./numbers.js";

const GESTURE = { keepsChoices: true };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const OPACITY_MARKS = [0, 0.1, 0.5, 1];

// Height goes with the root of opacity, since a faint haze needs the finest control.
const heightOf = (opacity) => Math.sqrt(clamp(0, 1, opacity));
const percent = (share) => `${100 * share}%`;

export class TransferEditor {
    #canvas = element("canvas");
    #handles = [];
    #points = []; // each has a `value`, and a `colour` that ends with its opacity
    #chosen = 0;
    #dragged = null;
    #range = [0, 1];
    #written = null; // the inputs' words that the points stand for

    constructor(inputs, parts, settle) {
        Object.assign(this, { inputs, parts, settle });
        const marks = OPACITY_MARKS.map((opacity) => {
            const mark = element("span", {}, opacity);
            mark.style.top = percent(1 - heightOf(opacity));
            return mark;
        });
        this.plot = element("div", { className: "plot" }, this.#canvas, ...marks);
        this.plot.onpointerdown = (event) => this.#press(event);
        this.plot.onpointermove = (event) => this.#drag(event);
        this.plot.onpointerup = this.plot.onpointercancel = () => this.#release();
        this.ticks = element("div", { className: "ticks", "aria-hidden": true });
        this.roots = [this.#makeBar(), this.plot, this.ticks];
        new ResizeObserver(() => this.#draw()).observe(this.plot);
    }

    #makeBar() {
        const isValid = (word) => isReal(word) && Number.isFinite(toNumber(word.trim()));
        const field = (part) =>
            textField({
                isValid,
                nudged: nudgedReal,
                className: part,
                take: (word) => this.#change({ [part]: toNumber(word.trim()) }),
            });
        this.fields = { value: field("value"), opacity: field("opacity") };
        this.picker = element("input", { type: "color" });
        this.picker.oninput = () => this.#change({ rgb: fromHex(this.picker.value) }, GESTURE);
        this.picker.onchange = this.settle;
        this.adder = button("Add", () => this.#addBeside(), { title: "Add a point beside this one" });
        this.remover = button("Remove", () => this.#remove());
        this.resetter = button("Reset", () => this.inputs.reset(Object.values(this.parts)), {
            "aria-label": "Reset the transfer function",
        });
        const tools = element(
            "div",
            { className: "tools" },
            labelled("Value", this.fields.value),
            labelled("Opacity", this.fields.opacity),
            labelled("Colour", this.picker),
            element("div", { className: "group" }, this.adder, this.remover, this.resetter),
        );
        const title = [this.parts.knots, this.parts.colours]
            .map((input) => `${input.name}: ${input.description}`)
            .join("\n");
        return element("div", { className: "bar" }, element("h2", { title }, "Transfer function"), tools);
    }

    // The inputs have a fixed length, so a shorter function repeats its last point.
    #read() {
        const colours = this.inputs.numbers(this.parts.colours);
        const points = this.inputs
            .numbers(this.parts.knots)
            .map((value, i) => ({ value, colour: colours.slice(4 * i, 4 * i + 4) }));
        if (!points.every(({ value, colour }) => [value, ...colour].every(Number.isFinite))) return this.#ramp();
        while (points.length > 2 && JSON.stringify(points.at(-1)) === JSON.stringify(points.at(-2))) points.pop();
        return points;
    }

    #ramp() {
        return (this.histogram?.range ?? [0, 1]).map((value, i) => ({ value, colour: [1, 1, 1, i] }));
    }

    #write(gesture) {
        const all = Array.from({ length: this.parts.knots.width }, (_, i) => this.#points[i] ?? this.#points.at(-1));
        const knots = all.map(({ value }) => toResolution(value, this.#span / 1e4));
        const colours = all.flatMap(({ colour }) => colour.map((x) => brief(x, 3)));
        this.#written = JSON.stringify([knots, colours]);
        this.inputs.set(
            [
                [this.parts.knots, knots],
                [this.parts.colours, colours],
            ],
            gesture,
        );
        this.#draw();
    }

    update(histogram = this.histogram) {
        const words = JSON.stringify([this.inputs.shown(this.parts.knots), this.inputs.shown(this.parts.colours)]);
        this.resetter.disabled = !Object.values(this.parts).some(this.inputs.isChanged);
        if (words === this.#written && histogram === this.histogram) return;
        this.histogram = histogram;
        this.#written = words;
        this.#points = this.#read();
        this.#chosen = Math.min(this.#chosen, this.#points.length - 1);
        this.#fitRange();
        this.#draw();
    }

    #fitRange() {
        const values = [...this.#points.map(({ value }) => value), ...(this.histogram?.range ?? [])];
        const [least, most] = [Math.min(...values), Math.max(...values)];
        this.#range =
            least < most ? [least, most] : [least - 0.5 - Math.abs(least) / 2, most + 0.5 + Math.abs(most) / 2];
    }

    get #span() {
        return this.#range[1] - this.#range[0];
    }

    #shareOf = (value) => (value - this.#range[0]) / this.#span;

    // A point pushes its neighbours ahead of it. During a drag they spring back.
    #change({ value, opacity, rgb }, gesture) {
        const point = this.#points[this.#chosen];
        point.value = value ?? point.value;
        this.#points.forEach((other, i) => {
            const resting = this.#dragged?.values[i] ?? other.value;
            if (other !== point) other.value = (i < this.#chosen ? Math.min : Math.max)(resting, point.value);
        });
        point.colour = [...(rgb ?? point.colour.slice(0, 3)), clamp(0, 1, opacity ?? point.colour[3])];
        if (!gesture) this.#fitRange();
        this.#write(gesture);
    }

    #moveTo(share, height) {
        this.#change(
            { value: this.#range[0] + clamp(0, 1, share) * this.#span, opacity: clamp(0, 1, height) ** 2 },
            GESTURE,
        );
    }

    #colourAt(value) {
        const next = this.#points.findIndex((point) => point.value > value);
        if (next <= 0) return [...this.#points.at(next).colour];
        const [a, b] = this.#points.slice(next - 1);
        return mixed(a.colour, b.colour, (value - a.value) / (b.value - a.value));
    }

    get #isFull() {
        return this.#points.length >= this.parts.knots.width;
    }

    #insert(value) {
        this.#chosen = this.#points.filter((point) => point.value <= value).length;
        this.#points.splice(this.#chosen, 0, { value, colour: this.#colourAt(value) });
    }

    #addBeside() {
        if (this.#isFull) return;
        const [a, b] = this.#points.slice(Math.min(this.#chosen, this.#points.length - 2));
        this.#insert(a.value / 2 + b.value / 2);
        this.#write();
        this.#handles[this.#chosen].focus();
    }

    #remove() {
        if (this.#points.length <= 2) return;
        this.#points.splice(this.#chosen, 1);
        this.#chosen = Math.min(this.#chosen, this.#points.length - 1);
        this.#write();
        this.#handles[this.#chosen].focus();
    }

    #placeOf(event) {
        const box = this.plot.getBoundingClientRect();
        return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
    }

    #press(event) {
        const [share, height] = this.#placeOf(event);
        const pressed = this.#handles.indexOf(event.target);
        if (event.button !== 0 || (pressed < 0 && this.#isFull)) return;
        event.preventDefault();
        if (pressed < 0) {
            this.#insert(this.#range[0] + share * this.#span);
            this.#moveTo(share, height);
        }
        if (pressed >= 0) this.#choose(pressed);
        this.#handles[this.#chosen].focus();
        const { value, colour } = this.#points[this.#chosen];
        const grip = [this.#shareOf(value) - share, heightOf(colour[3]) - height];
        this.#dragged = { grip, values: this.#points.map((point) => point.value) };
        this.plot.setPointerCapture(event.pointerId);
    }

    #drag(event) {
        if (this.#dragged) this.#moveTo(...this.#placeOf(event).map((place, i) => place + this.#dragged.grip[i]));
    }

    #release() {
        if (this.#dragged) this.settle();
        this.#dragged = null;
    }

    #takeKey(event) {
        const { value, colour } = this.#points[this.#chosen];
        const [right, up] = (ARROWS[event.key] ?? []).map((sign) => sign * (event.shiftKey ? 5 : 1));
        if (event.key in ARROWS) this.#moveTo(this.#shareOf(value) + right / 200, heightOf(colour[3]) + up / 40);
        else if (event.key === "Delete" || event.key === "Backspace") this.#remove();
        else if (event.key === "Insert" || event.key === "+") this.#addBeside();
        else return;
        event.preventDefault();
    }

    #choose(index) {
        this.#chosen = index;
        this.#draw();
    }

    #makeHandle(index) {
        const handle = element("button", {
            onfocus: () => this.#choose(index),
            onkeydown: (event) => this.#takeKey(event),
        });
        return this.plot.appendChild(handle);
    }

    #draw() {
        if (this.#points.length === 0) return;
        while (this.#handles.length < this.#points.length) this.#handles.push(this.#makeHandle(this.#handles.length));
        while (this.#handles.length > this.#points.length) this.#handles.pop().remove();
        this.#points.forEach(({ value, colour }, i) => {
            const [handle, words] = [this.#handles[i], [toResolution(value, this.#span / 1e3), brief(colour[3], 3)]];
            Object.assign(handle.style, {
                left: percent(this.#shareOf(value)),
                top: percent(1 - heightOf(colour[3])),
                background: toHex(colour),
            });
            handle.className = i === this.#chosen ? "chosen" : "";
            handle.setAttribute("aria-label", `Point ${i + 1}: value ${words[0]}, opacity ${words[1]}`);
            if (i !== this.#chosen) return;
            showText(this.fields.value, words[0]);
            showText(this.fields.opacity, words[1]);
            this.picker.value = toHex(colour);
        });
        this.adder.disabled = this.plot.classList.toggle("full", this.#isFull);
        this.remover.disabled = this.#points.length <= 2;
        const sheet = clearedContext(this.#canvas);
        this.#drawHistogram(sheet);
        this.#drawFunction(sheet);
        this.#drawTicks(sheet);
    }

    // Counts are on a logarithmic scale, or the background would flatten all else.
    #drawHistogram({ context, width, height }) {
        if (!this.histogram) return;
        const { range, counts } = this.histogram;
        const [left, right] = range.map((value) => width * this.#shareOf(value));
        const [binWidth, tallest] = [(right - left) / counts.length, Math.log1p(Math.max(...counts))];
        context.beginPath();
        counts.forEach((count, i) =>
            context.rect(left + i * binWidth, height, binWidth, (-0.95 * height * Math.log1p(count)) / tallest),
        );
        context.fillStyle = "#39415a";
        context.fill();
    }

    #drawFunction({ context, width, height }) {
        const colours = context.createLinearGradient(0, 0, width, 0);
        for (const { value, colour } of this.#points)
            colours.addColorStop(clamp(0, 1, this.#shareOf(value)), toHex(colour));
        context.beginPath();
        for (let x = 0; x <= width; x++)
            context.lineTo(x, height * (1 - heightOf(this.#colourAt(this.#range[0] + (x / width) * this.#span)[3])));
        Object.assign(context, { strokeStyle: colours, fillStyle: colours, lineWidth: 2, lineJoin: "round" });
        context.stroke();
        context.lineTo(width, height);
        context.lineTo(0, height);
        context.globalAlpha = 0.35;
        context.fill();
        context.globalAlpha = 1;
    }

    #drawTicks({ width }) {
        const step = roundUp(this.#span / Math.max(2, width / 90));
        const first = Math.ceil(this.#range[0] / step);
        const ticks = Array.from({ length: clamp(0, 50, Math.floor(this.#range[1] / step) - first + 1) }, (_, i) => {
            const tick = element("span", {}, toResolution((first + i) * step, step));
            tick.style.left = percent(this.#shareOf((first + i) * step));
            return tick;
        });
        this.ticks.replaceChildren(...ticks);
    }
}
