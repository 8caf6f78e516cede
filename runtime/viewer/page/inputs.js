// The program's inputs, and what the page has set them to. A value is a list of command-line words.

import { toNumber } from "./numbers.js";

export const sameWords = (a, b) => a?.length === b?.length && a.every((word, i) => word === b[i]);

// The settings outlast reloading the page, and belong to this server's address.
const STORAGE_KEY = `settings ${location.pathname}`;

export class Inputs {
    list = [];
    #settings = new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY)));
    #left = new Map(); // as the latest run left them

    // `changed` gets a gesture, or nothing for a change that is complete.
    constructor(changed) {
        this.changed = changed;
        addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...this.#settings])));
    }

    find = (name) => this.list.find((input) => input.name === name);

    // A setting waits, unused, while the source has no input of its name and type.
    #setting(input) {
        const setting = this.#settings.get(input.name);
        return input.isSettable && setting?.type === input.type ? setting.words : undefined;
    }

    isChanged = (input) => this.#setting(input) !== undefined;
    words = (input) => this.#setting(input) ?? input.given;

    // An input that is nan, and that the program then assigns, is the program's to choose.
    shown(input) {
        const left = input.scalar === "real" ? this.#left.get(input.name) : undefined;
        return this.words(input).map((word, i) => (word === "nan" ? (left?.[i] ?? word) : word));
    }

    isAutomatic = (input) => input.kind === "value" && !sameWords(this.shown(input), this.words(input));
    numbers = (input) => this.shown(input).map(toNumber);

    noteRun(values) {
        this.#left = new Map(Object.entries(values));
    }

    // `changes` are pairs of an input and its words, or null for those that it started with.
    set(changes, gesture) {
        for (const [input, words] of changes) {
            if (!words || sameWords(words, input.given)) this.#settings.delete(input.name);
            else this.#settings.set(input.name, { type: input.type, words });
        }
        this.changed(gesture);
    }

    reset(inputs) {
        this.set(inputs.filter(Boolean).map((input) => [input, null]));
    }

    // With `keepsChoices`, the program is given what it last chose, which saves it the search.
    forRequest(keepsChoices) {
        const sent = this.list.filter((input) => this.isChanged(input) || (keepsChoices && this.isAutomatic(input)));
        return Object.fromEntries(
            sent.map((input) => [input.name, keepsChoices ? this.shown(input) : this.words(input)]),
        );
    }
}
