// A control for each input. Each maker gives its fields, and a function that shows the input's present value in them.

import { fromHex, toHex } from "./colours.js";
import { isColour, statedRange } from "./conventions.js";
import { button, element, showText, textField } from "./dom.js";
import { brief, isInteger, isReal, nudgedInteger, nudgedReal, roundUp, toNumber, toResolution } from "./numbers.js";

const MOST_FIELDS = 64;
const SLIDER_STEPS = 200;

const TYPING = {
    real: { isValid: isReal, nudged: nudgedReal },
    int: { isValid: isInteger, nudged: nudgedInteger },
    string: { isValid: () => true },
};

function setPart(inputs, input, index, word) {
    const words = inputs.shown(input);
    words[index] = input.scalar === "string" ? word : word.trim();
    inputs.set([[input, words]]);
}

// A value that the program chose, or a drag made, has more digits than anyone reads.
const readable = (input, word) => (input.scalar === "real" && input.width > 1 ? brief(toNumber(word), 4) : word);

function partField(inputs, input, index) {
    const label = input.width > 1 ? `${input.name} ${index}` : input.name;
    const properties = { "aria-label": label, disabled: !input.isSettable };
    if (input.scalar === "bool") {
        const onchange = () => setPart(inputs, input, index, String(box.checked));
        const box = element("input", { type: "checkbox", role: "switch", onchange, ...properties });
        return { root: box, show: (word) => (box.checked = word === "true") };
    }
    const take = (word) => setPart(inputs, input, index, word);
    const field = textField({ ...TYPING[input.scalar], take, ...properties });
    const show = (word) => {
        field.title = word;
        showText(field, field === document.activeElement ? word : readable(input, word));
    };
    field.onfocus = () => {
        const wasSelected = field.selectionEnd > field.selectionStart;
        show(inputs.shown(input)[index]);
        if (wasSelected) field.select();
    };
    return { root: field, show };
}

// A tensor's last axis runs along a row.
function columnsOf(input) {
    const last = Number(input.type.match(/^(?:vec|mat|tensor\[(?:\d+, ?)*)(\d+)/)?.[1] ?? input.width);
    return input.scalar === "bool" ? 6 : Math.min(4, last);
}

function fieldGrid(inputs, input) {
    const parts = Array.from({ length: input.width }, (_, index) => partField(inputs, input, index));
    const grid = element("div", { className: "numbers" }, ...parts.map((part) => part.root));
    grid.style.setProperty("--columns", columnsOf(input));
    return { fields: [grid], show: (words) => parts.forEach((part, i) => part.show(words[i])) };
}

// Too many numbers for a field each.
function longField(inputs, input) {
    const split = (text) => text.trim().split(/\s+/);
    const isWord = TYPING[input.scalar]?.isValid ?? ((word) => /^(true|false)$/.test(word));
    const field = textField({
        isValid: (text) => split(text).length === input.width && split(text).every(isWord),
        take: (text) => inputs.set([[input, split(text)]]),
        disabled: !input.isSettable || input.scalar === "string",
        "aria-label": input.name,
    });
    const grid = element("div", { className: "numbers" }, field);
    return { fields: [grid], show: (words) => showText(field, words.join(" ")) };
}

// Around a value. A tiny one is likely a tolerance, which moves by factors.
function scaleFor(input, value) {
    const isWhole = input.scalar === "int";
    const stated = statedRange(input);
    if (stated && value >= stated[0] && value <= stated[1]) return { least: stated[0], most: stated[1] };
    if (value > 0 && value < 0.005)
        return { least: roundUp(value) / 100, most: roundUp(value) * 100, isLogarithmic: true };
    const reach = value ? Math.max(roundUp(2 * Math.abs(value)), isWhole ? 10 : 0) : isWhole ? 10 : 1;
    return { least: value < 0 || (value === 0 && !isWhole) ? -reach : isWhole ? Math.min(1, value) : 0, most: reach };
}

function sliderControl(inputs, input) {
    const part = partField(inputs, input, 0);
    const slider = element("input", { type: "range", "aria-label": input.name });
    let scale;
    const position = (value) => (scale.isLogarithmic ? Math.log10(value) : value);
    const word = () => {
        if (input.scalar === "int") return BigInt(Math.round(slider.valueAsNumber)).toString();
        return scale.isLogarithmic
            ? brief(10 ** slider.valueAsNumber, 2)
            : toResolution(slider.valueAsNumber, slider.step / 10);
    };
    slider.oninput = () => inputs.set([[input, [word()]]], {});
    slider.onchange = () => inputs.set([[input, [word()]]]);
    const show = ([shown]) => {
        part.show(shown);
        const value = toNumber(shown);
        slider.disabled = !Number.isFinite(value);
        if (slider.disabled) return;
        if (!scale || value < scale.least || value > scale.most) {
            scale = scaleFor(input, value);
            const [min, max] = [scale.least, scale.most].map(position);
            Object.assign(slider, { min, max, step: input.scalar === "int" ? 1 : roundUp((max - min) / SLIDER_STEPS) });
        }
        if (word() !== shown) slider.value = position(value);
        slider.setAttribute("aria-valuetext", shown);
    };
    return { fields: [slider, part.root], show };
}

function colourControl(inputs, input) {
    const grid = fieldGrid(inputs, input);
    const picker = element("input", { type: "color", "aria-label": input.name });
    const words = () => [...fromHex(picker.value).map((x) => brief(x, 3)), ...inputs.shown(input).slice(3)];
    picker.oninput = () => inputs.set([[input, words()]], {});
    picker.onchange = () => inputs.set([[input, words()]]);
    const show = (shown) => {
        grid.show(shown);
        picker.value = toHex(shown.map(toNumber));
    };
    return { fields: [picker, ...grid.fields], show };
}

function controlFor(inputs, input) {
    if (input.kind !== "value")
        return { fields: [element("span", { className: "file" }, input.file ?? "its default")] };
    if (input.width > MOST_FIELDS) return longField(inputs, input);
    if (isColour(input)) return colourControl(inputs, input);
    const isNumber = input.width === 1 && (input.scalar === "real" || input.scalar === "int");
    return isNumber ? sliderControl(inputs, input) : fieldGrid(inputs, input);
}

// An input's row: its `root`, and a function that brings it up to date.
export function makeControl(inputs, input) {
    const { fields, show } = controlFor(inputs, input);
    const badge = element("span", { className: "badge", title: "The program chose this value" }, "auto");
    const lock = element(
        "span",
        { className: "badge", title: "It may name a file, so only the command line sets it" },
        "fixed",
    );
    const startOver = () => {
        inputs.reset([input]);
        root.querySelector("input").focus();
    };
    const reset = button("Reset", startOver, { className: "quiet", "aria-label": `Reset ${input.name}` });
    const name = element("span", { className: "name" }, input.name);
    const type = element("span", { className: "type" }, input.type);
    const root = element(
        "div",
        { className: "control", role: "group", "aria-label": input.name, "data-input": input.name },
        element(
            "div",
            { className: "title" },
            name,
            type,
            badge,
            ...(input.isSettable || input.kind !== "value" ? [] : [lock]),
            reset,
        ),
        element("p", { className: "description" }, input.description),
        element("div", { className: "fields" }, ...fields),
    );
    let seen;
    const update = () => {
        const state = JSON.stringify([show && inputs.shown(input), inputs.isChanged(input), inputs.isAutomatic(input)]);
        if (state === seen) return;
        seen = state;
        badge.hidden = !inputs.isAutomatic(input);
        reset.hidden = !inputs.isChanged(input);
        root.classList.toggle("changed", inputs.isChanged(input));
        show?.(inputs.shown(input));
    };
    return { root, update };
}
