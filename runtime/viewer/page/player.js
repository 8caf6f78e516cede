// Plays, pauses and steps a program's strands.

import { button, element, labelled, menu } from "./dom.js";

const SPEEDS = [1, 2, 5, 10, 100].map((steps) => [steps, steps]);

export class Player {
    target = undefined; // the step to show; undefined is the end
    isPlaying = false;
    #run = { steps: 0 };
    #speed = 1;

    constructor(root, run) {
        this.run = run;
        this.playButton = button("Play", () => (this.isPlaying ? this.pause() : this.play()), {
            id: "play",
            className: "primary",
        });
        this.count = element("p", { id: "step-count" });
        const buttons = [
            button("Restart", () => this.#goTo(0), { id: "restart" }),
            button("Back", () => this.#goTo(Math.max(0, this.#step - 1)), { id: "back" }),
            this.playButton,
            button("Step", () => this.#goTo(this.#step + 1), { id: "step" }),
            button("To the end", () => this.#goTo(undefined), { id: "end" }),
        ];
        const speed = labelled(
            "Steps per frame",
            menu(SPEEDS, 1, (steps) => (this.#speed = Number(steps))),
        );
        root.append(
            element("div", { className: "tools" }, element("div", { className: "group" }, ...buttons), speed),
            this.count,
        );
    }

    // Clicks count even if they come faster than frames.
    get #step() {
        return this.#run.hasEnded && !(this.target < this.#run.steps)
            ? this.#run.steps
            : (this.target ?? this.#run.steps);
    }

    #setPlaying(isPlaying) {
        this.isPlaying = isPlaying;
        this.playButton.textContent = isPlaying ? "Pause" : "Play";
        cancelAnimationFrame(this.nextFrame);
    }

    #goTo(target) {
        this.#setPlaying(false);
        this.target = target;
        this.run();
    }

    pause() {
        this.#goTo(this.target);
    }

    halt() {
        this.#setPlaying(false);
    }

    // From the frame that is on its way.
    playOn() {
        this.#setPlaying(true);
    }

    play() {
        this.playOn();
        this.target = this.#run.hasEnded || this.target === undefined ? 0 : this.target + this.#speed;
        this.run();
    }

    // The next frame is asked for only once this one has come.
    show(run, target) {
        this.#run = run;
        const [steps, active, stable] = [run.steps, run.active, run.stable].map((count) => count.toLocaleString("en"));
        this.count.textContent = `step ${steps}${run.hasEnded ? ", the last" : ""} · ${active} active · ${stable} stable`;
        if (target !== this.target) return;
        if (run.hasEnded) {
            this.target = undefined;
            this.#setPlaying(false);
        }
        cancelAnimationFrame(this.nextFrame);
        if (this.isPlaying) this.nextFrame = requestAnimationFrame(() => this.play());
    }
}
