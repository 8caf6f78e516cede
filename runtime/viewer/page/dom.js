// Making elements. Text only ever goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

// Writing the same text again would have it painted, and read out, again.
export function setText(id, text) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
}

// Names with a dash, and `role`, are attributes. The others are properties.
export function element(tag, properties = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(properties)) {
        if (name.includes("-") || name === "role") made.setAttribute(name, value);
        else made[name] = value;
    }
    made.append(...children);
    return made;
}

export const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, text);
export const labelled = (text, ...controls) => element("label", {}, element("span", {}, text), ...controls);

// `choices` are pairs of a value and its text.
export function setChoices(list, choices, chosen) {
    const texts = JSON.stringify(choices);
    if (list.dataset.choices !== texts)
        list.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
    list.dataset.choices = texts;
    list.value = chosen;
}

export function menu(choices, chosen, choose, properties = {}) {
    const list = element("select", { onchange: () => choose(list.value), ...properties });
    setChoices(list, choices, chosen);
    return list;
}

// A field that hands on what is typed once `isValid` allows it. The arrow keys hand on `nudged(text, steps)`.
export function textField({ isValid, take, nudged, ...properties }) {
    const field = element("input", { type: "text", spellcheck: false, autocomplete: "off", ...properties });
    const commit = () => {
        field.setAttribute("aria-invalid", !isValid(field.value));
        if (!isValid(field.value)) return;
        field.isBeingTyped = false;
        take(field.value);
    };
    field.oninput = () => (field.isBeingTyped = true);
    field.onchange = commit;
    field.onblur = () => (field.isBeingTyped = false);
    field.onkeydown = (event) => {
        const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
        if (!direction || !nudged || !isValid(field.value)) return;
        event.preventDefault();
        field.value = nudged(field.value, direction * (event.shiftKey ? 10 : 1));
        commit();
    };
    return field;
}

export function showText(field, text) {
    if (field.isBeingTyped || field.value === text) return;
    field.value = text;
    field.removeAttribute("aria-invalid");
}

// Makes a canvas's pixels those of the screen. Returns its size in CSS pixels.
export function fitCanvas(canvas) {
    const size = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = size.map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    return size;
}

export function clearedContext(canvas) {
    const [width, height] = fitCanvas(canvas);
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    return { context, width, height };
}
