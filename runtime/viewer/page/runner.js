// Decides when to ask for a frame, and how large.
//
// During a gesture one draft is under way at a time, small enough to keep up. Any other request is sent at once, and
// the server cancels the one before it. When the gesture ends or rests, the whole picture follows.

import { clamp } from "./numbers.js";
import { CANCELLED, ask, cancel } from "./server.js";

const DRAFT_MILLISECONDS = 38;
const REST_MILLISECONDS = 200;
const LEAST_SCALE = 0.15;

export class Runner {
    #newest = null; // the request that is under way
    #shown = 0;
    #sent = 0;
    #waiting = null; // a gesture that came while its last draft was under way
    #timer = null;
    #scale = 0.4;
    #draftMilliseconds = 0;

    // `compose(gesture, scale)` makes a request, or null. `take(outcome, frame)` gets each answer that is still news.
    constructor(compose, take, changed) {
        Object.assign(this, { compose, take, changed });
    }

    get isBusy() {
        return Boolean(this.#newest || this.#timer);
    }

    get seconds() {
        return this.#newest ? (performance.now() - this.#newest.start) / 1000 : 0;
    }

    #later(milliseconds, action) {
        clearTimeout(this.#timer);
        this.#timer = action ? setTimeout(action, milliseconds) : null;
    }

    // A draft is given time to finish, or a steady drag would show nothing at all.
    run(gesture) {
        const patience = clamp(300, 1000, 2 * this.#draftMilliseconds) - 1000 * this.seconds;
        if (!gesture || !this.#newest?.gesture || patience <= 0) return this.#send(gesture);
        this.#waiting = gesture;
        this.#later(patience, () => this.#send(gesture));
    }

    stop() {
        this.#newest = this.#waiting = null;
        this.#later();
        cancel();
        this.changed();
    }

    async #send(gesture) {
        this.#later();
        this.#waiting = null;
        const request = this.compose(gesture, this.#scale);
        if (!request) return this.changed();
        const frame = (this.#newest = { number: ++this.#sent, start: performance.now(), gesture, request });
        this.changed();
        const outcome = await ask("show", request.body);
        frame.milliseconds = performance.now() - frame.start;
        if (outcome.answer && gesture) this.#adapt(frame);
        const isNewest = frame === this.#newest;
        if (isNewest) this.#follow(frame);
        if (outcome.status !== CANCELLED && frame.number > this.#shown && (isNewest || outcome.answer)) {
            this.#shown = frame.number;
            this.take(outcome, frame);
        }
        this.changed();
    }

    // The next draft starts before this one is drawn.
    #follow(frame) {
        this.#newest = null;
        if (this.#waiting) this.#send(this.#waiting);
        else if (frame.request.isDraft) this.#later(REST_MILLISECONDS, () => this.#send());
    }

    // Time goes with the square of the scale. Half of each correction keeps the size from flickering.
    #adapt({ milliseconds, request }) {
        this.#draftMilliseconds = milliseconds;
        if (request.scale)
            this.#scale = clamp(LEAST_SCALE, 1, request.scale * (DRAFT_MILLISECONDS / milliseconds) ** 0.25);
    }
}
