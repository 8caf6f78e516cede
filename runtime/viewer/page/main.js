// The page: it follows the compiler, builds its parts from the program's description, and shows each frame.

import { ProgramCamera } from "./camera.js";
import { commandLine } from "./command.js";
import { makeControl } from "./controls.js";
import { findCamera, findSize, findTransfer } from "./conventions.js";
import { button, byId, element, labelled, menu, setText } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { CameraPictureView, CameraSamplesView, PictureView, SamplesView } from "./grid-view.js";
import { Inputs } from "./inputs.js";
import { Player } from "./player.js";
import { Runner } from "./runner.js";
import { CANCELLED, ask, cancel, watchState } from "./server.js";
import { ShapeView } from "./shape-view.js";
import { TableView } from "./table-view.js";
import { TransferEditor } from "./transfer.js";

const VIEWS = { picture: PictureView, samples: SamplesView, shape: ShapeView, table: TableView };
const CAMERA_VIEWS = { picture: CameraPictureView, samples: CameraSamplesView };
const LOOK_NAMES = { picture: "colours", samples: "values", shape: "geometry", table: "a table" };
const SECONDS_BEFORE_STOP = 0.7;

class Page {
    stage = byId("stage");
    inputs = new Inputs((gesture) => this.#takeChange(gesture));
    runner = new Runner(
        (...choices) => this.#compose(...choices),
        (...news) => this.#takeFrame(...news),
        () => this.#showStatus(),
    );
    player = new Player(byId("player"), () => this.runner.run());

    state = undefined; // the compiler's; null while the server is out of reach
    version = 0; // of the program that is described, or being described
    program = null;
    runError = "";
    summary = "";
    controls = [];
    views = new Map(); // which keep their windows and cameras when the source changes
    chosen = null; // the output and the kind of look that were asked for, with their view
    view = null; // the one on the stage, which stays until another has something to show

    constructor() {
        listenForGestures(this.stage, () => this.view);
        new ResizeObserver(() => this.view?.resize?.()).observe(this.stage);
        byId("reset-all").onclick = () => this.inputs.reset(this.inputs.list);
        byId("stop").onclick = () => this.#stop();
        byId("save").onclick = () => this.#save();
        byId("show-command").onclick = () => this.#showCommand();
        byId("copy").onclick = () => this.#copyCommand();
        addEventListener("pagehide", () => this.runner.isBusy && cancel());
        setInterval(() => this.runner.isBusy && this.#showStatus(), 200);
        watchState((state) => this.#takeState(state));
    }

    // For the views.

    lookAgain = (gesture) => this.runner.run(gesture && { isLook: true });
    settle = () => (this.runner.isBusy || this.showsDraft) && this.runner.run();

    readOut(text) {
        setText("readout", text);
    }

    // The program.

    #takeState(state) {
        const isBack = this.state === null;
        this.state = state;
        if (state?.version && (state.version !== this.version || isBack)) this.#describe(state.version);
        this.#showStatus();
    }

    async #describe(version) {
        this.version = version;
        this.program = null;
        this.isDescribing = true;
        let outcome;
        do outcome = await ask("describe");
        while (outcome.status === CANCELLED && version === this.version);
        if (version !== this.version) return;
        this.isDescribing = false;
        this.runError = outcome.error ?? "";
        if (outcome.answer) this.#takeProgram(outcome.answer);
        this.#showStatus();
    }

    #takeProgram(program) {
        const isFirst = !this.chosen;
        this.program = program;
        document.title = `${program.name} · vizc view`;
        setText("name", program.name);
        byId("show-command").disabled = false;
        if (JSON.stringify(program.inputs) !== JSON.stringify(this.inputs.list) || isFirst)
            this.#makeControls(program.inputs);
        this.wantsHistogram = Boolean(this.transfer);
        const tabs = program.outputs.map((output) =>
            button(output.name, () => this.#choose(output), { title: output.type }),
        );
        byId("outputs").replaceChildren(...tabs);
        const kept = program.outputs.find(({ name }) => name === this.chosen?.output?.name);
        const output = kept ?? this.#bestOutput();
        if (!program.strand) this.player.target = undefined;
        const animates = isFirst && program.strand?.interacts && output?.inStrands;
        if (animates) this.player.target = 0;
        this.#choose(output, kept && this.chosen.kind);
        if (animates && !matchMedia("(prefers-reduced-motion)").matches) this.player.playOn();
    }

    #bestOutput() {
        const order = Object.keys(VIEWS);
        const rank = (output) => order.indexOf(output.looks[0]);
        return this.program.outputs.reduce(
            (best, output) => (rank(output) < rank(best) ? output : best),
            this.program.outputs[0],
        );
    }

    #makeControls(list) {
        this.inputs.list = list;
        const [camera, transfer] = [findCamera(list), findTransfer(list)];
        this.size = findSize(list);
        this.camera = camera && new ProgramCamera(this.inputs, camera);
        this.transfer = transfer && new TransferEditor(this.inputs, transfer, this.settle);
        byId("transfer").replaceChildren(...(this.transfer?.roots ?? []));
        byId("transfer").hidden = !transfer;
        const others = list.filter((input) => input !== transfer?.knots && input !== transfer?.colours);
        this.controls = others.map((input) => makeControl(this.inputs, input));
        byId("controls").replaceChildren(...this.controls.map(({ root }) => root));
        if (list.length === 0) byId("controls").append(element("p", {}, "The program has no inputs."));
        this.#showInputs();
    }

    #showInputs(histogram) {
        for (const control of this.controls) control.update();
        this.transfer?.update(histogram);
        byId("reset-all").hidden = !this.inputs.list.some(this.inputs.isChanged);
    }

    #takeChange(gesture) {
        this.runner.run(gesture);
        // A drag's fields change with its frames, which saves painting the page in between.
        if (!gesture?.keepsChoices) this.#showInputs();
    }

    // Outputs.

    #choose(output, wanted) {
        if (!this.program) return;
        const kind = output && (output.looks.includes(wanted) ? wanted : output.looks[0]);
        this.chosen = { output, kind, view: output && this.#viewOf(output, kind) };
        for (const tab of byId("outputs").children) tab.setAttribute("aria-pressed", tab.textContent === output.name);
        const { strand } = this.program;
        const isRendering = strand?.isGrid && !strand.interacts && kind in CAMERA_VIEWS;
        byId("player").hidden = !strand || (isRendering && this.player.target === undefined);
        this.runner.run();
    }

    #viewOf(output, kind) {
        const View = (this.camera && output.axisCount === 2 && CAMERA_VIEWS[kind]) || VIEWS[kind];
        const key = JSON.stringify([output.name, output.type, output.axisCount, kind, View === VIEWS[kind]]);
        if (!this.views.has(key)) this.views.set(key, new View(this, output));
        return this.views.get(key);
    }

    #mount({ output, kind, view }) {
        if (view === this.view) return;
        for (const root of this.view?.roots ?? []) root.remove();
        this.view = view;
        this.readOut("");
        this.stage.prepend(...(view?.roots ?? []));
        this.stage.dataset.look = kind ?? "";
        this.stage.classList.toggle("draggable", Boolean(view?.drag));
        const looks = output?.looks.map((look) => [look, LOOK_NAMES[look]]) ?? [];
        const hadFocus = document.activeElement.id === "look";
        const list = menu(looks, kind, (look) => this.#choose(this.chosen.output, look), { id: "look" });
        const offersChoice = looks.length > 1 && !view.takesDrafts;
        const fit = button("Fit to window", () => this.#fitPicture(), {
            title: "Give the picture the pixels of this window",
        });
        const tools = [
            offersChoice && labelled("As", list),
            view?.takesDrafts && this.size && fit,
            ...(view?.tools ?? []),
        ];
        byId("look-options").replaceChildren(...tools.filter(Boolean));
        if (hadFocus) list.focus();
        byId("save").disabled = !view?.canvas;
    }

    #fitPicture() {
        const sides = [this.stage.clientWidth, this.stage.clientHeight];
        this.inputs.set(this.size?.map((input, i) => [input, [String(Math.round(sides[i] * devicePixelRatio))]]) ?? []);
    }

    // Frames.

    #compose(gesture, scale) {
        if (!this.program) return null;
        const { chosen } = this;
        const whole = this.inputs.forRequest(false);
        const settings = this.inputs.forRequest(gesture?.keepsChoices);
        const shrinks = gesture && !gesture.isLook && this.size && chosen.view?.takesDrafts;
        for (const input of shrinks && scale < 1 ? this.size : []) {
            const [pixels] = this.inputs.numbers(input);
            settings[input.name] = [String(Math.max(Math.min(pixels, 16), Math.round(scale * pixels)))];
        }
        const look = chosen.view && { output: chosen.output.name, kind: chosen.kind, ...chosen.view.options };
        return {
            body: { settings, look, steps: this.player.target, wantsHistogram: this.wantsHistogram },
            chosen,
            scale: shrinks && scale,
            isDraft: JSON.stringify(settings) !== JSON.stringify(whole),
        };
    }

    #takeFrame({ answer, error, version }, { request, start, milliseconds }) {
        if (version && version !== this.version) return;
        this.runError = error ?? "";
        if (answer) this.inputs.noteRun(answer.values);
        this.#showInputs(answer?.histogram);
        if (!answer) return this.player.halt();
        if (request.body.wantsHistogram) this.wantsHistogram = false;
        this.#mount(request.chosen);
        this.view?.show(answer, request.isDraft);
        this.showsDraft = request.isDraft;
        this.player.show(answer, request.body.steps);
        this.#showText(answer.printed);
        const time = milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
        this.summary = [request.isDraft && "draft", this.view?.size, time].filter(Boolean).join(" · ");
        const detail = { start, end: performance.now(), runSeconds: answer.seconds, isDraft: request.isDraft };
        document.dispatchEvent(new CustomEvent("frame", { detail }));
    }

    #showText(printed) {
        const emptiness = this.view
            ? this.view.isEmpty
                ? "There is nothing in this output."
                : ""
            : "The program has no output.";
        setText("notice", this.view?.notice || emptiness);
        setText("hint", this.view?.hint ?? "");
        byId("printed").hidden = !printed;
        const text = byId("printed-text");
        if (text.textContent === printed) return;
        text.textContent = printed;
        text.scrollTop = text.scrollHeight;
    }

    #problem() {
        if (this.state === null)
            return ["The viewer is out of reach", "It has stopped, or the tunnel has closed. The page keeps trying."];
        const stale = this.view ? " · the picture is the last good one" : "";
        if (this.state?.errors) return [`The program does not compile${stale}`, this.state.errors];
        return this.runError ? [`The run failed${stale}`, this.runError] : ["", ""];
    }

    #showStatus() {
        const [title, text] = this.#problem();
        byId("problem").hidden = !title;
        setText("problem-title", title);
        setText("problem-text", text);
        const isSlow = this.runner.seconds > SECONDS_BEFORE_STOP;
        const work = this.state?.isCompiling ? "compiling…" : this.isDescribing ? "loading…" : "";
        byId("stop").hidden = !isSlow;
        setText("status", work || (isSlow ? `running… ${this.runner.seconds.toFixed(1)} s` : this.summary));
        const isBusy = this.state === undefined || work || this.runner.isBusy || this.player.isPlaying;
        document.body.dataset.state = isBusy ? "busy" : title ? "failed" : "idle";
    }

    // Buttons.

    #stop() {
        this.summary = "stopped";
        this.player.halt();
        this.runner.stop();
    }

    #save() {
        if (this.showsDraft && this.runner.isBusy)
            return document.addEventListener("frame", () => this.#save(), { once: true });
        this.view?.canvas?.toBlob((blob) => {
            if (!blob) return;
            const link = element("a", { href: URL.createObjectURL(blob), download: `${byId("name").textContent}.png` });
            link.click();
            setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
        });
    }

    #showCommand() {
        if (!this.program || !this.state) return;
        const { output, kind } = this.chosen;
        const isPicture =
            output?.axisCount === 2 && (kind === "picture" || (this.view?.takesDrafts && output.width === 1));
        const { program, inputs } = this;
        const { text, note } = commandLine({
            start: this.state.command,
            program,
            inputs,
            output,
            isPicture,
            isWindowed: kind === "samples",
            step: this.player.target,
        });
        setText("command-text", text);
        setText("command-note", note);
        setText("copy", "Copy");
        byId("command").showModal();
    }

    #copyCommand() {
        const say = (text) => () => (byId("copy").textContent = text);
        navigator.clipboard
            .writeText(byId("command-text").textContent)
            .then(say("Copied"), say("Select the text to copy it"));
    }
}

new Page();
