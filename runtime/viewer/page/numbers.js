// Numbers, as a command line spells them and as people read them.

export const clamp = (least, most, x) => Math.min(most, Math.max(least, x));

const NAMED = new Map([
    ["inf", Infinity],
    ["infinity", Infinity],
    ["pi", Math.PI],
    ["nan", NaN],
]);
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

const nameIn = (word) => word.replace(/^-/, "").toLowerCase();
export const isReal = (word) => DECIMAL.test(word.trim()) || NAMED.has(nameIn(word.trim()));
export const isInteger = (word) => /^[-+]?\d+$/.test(word.trim());

export function toNumber(word) {
    return NAMED.has(nameIn(word)) ? (word.startsWith("-") ? -1 : 1) * NAMED.get(nameIn(word)) : Number(word);
}

export function brief(x, digits = 4) {
    if (!Number.isFinite(x)) return Number.isNaN(x) ? "nan" : x > 0 ? "inf" : "-inf";
    const rounded = Number(x.toPrecision(digits));
    return rounded !== 0 && (Math.abs(rounded) >= 1e7 || Math.abs(rounded) < 1e-4)
        ? rounded.toExponential()
        : String(rounded);
}

const magnitude = (x) => Math.floor(Math.log10(Math.abs(x)));

// With the digits that tell it from a number `resolution` away.
export function toResolution(x, resolution) {
    if (!Number.isFinite(x) || !(resolution > 0)) return brief(x, 7);
    return Math.abs(x) < resolution / 2 ? "0" : brief(x, clamp(1, 17, magnitude(x) - magnitude(resolution) + 1));
}

// The least of 1, 2 and 5 times a power of ten that is not below `x`.
export function roundUp(x) {
    const power = 10 ** magnitude(x);
    return Number((power * [1, 2, 5, 10].find((factor) => factor * power >= x * (1 - 1e-9))).toPrecision(1));
}

export function nudgedReal(word, steps) {
    const x = toNumber(word);
    const step = x ? 10 ** (magnitude(x) - 1) : 0.1;
    return Number.isFinite(x) ? toResolution(x + steps * step, step / 1000) : word;
}

export const nudgedInteger = (word, steps) => String(BigInt(word.trim()) + BigInt(steps));
