// Turns the mouse, fingers and keys on an element into calls of whichever view `current` gives:
//
//   drag({ dx, dy, pans })   zoom(factor, x, y)   turn(pages)   home()   settle()   hover(x, y)
//
// `settle` follows the end of a drag. A view leaves out those that it has no use for.

const KEY_PIXELS = 24;
const KEY_ZOOM = 1.2;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM, _: 1 / KEY_ZOOM };
const PAGE_KEYS = { PageUp: 1, PageDown: -1 };
const PIXELS_BY_WHEEL_MODE = [1, 30, 400];
const WHEEL_PIXELS_PER_PAGE = 40;

export function listenForGestures(stage, current) {
    const pointers = new Map();
    const place = (event) => {
        const box = stage.getBoundingClientRect();
        return [event.clientX - box.left, event.clientY - box.top];
    };

    stage.onpointerdown = (event) => {
        if (!current()?.drag) return;
        if (event.isTrusted) stage.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, place(event));
    };

    stage.onpointermove = (event) => {
        const [before, now, view] = [pointers.get(event.pointerId), place(event), current()];
        view?.hover?.(...now);
        if (!before) return;
        pointers.set(event.pointerId, now);
        const [dx, dy] = [0, 1].map((axis) => (now[axis] - before[axis]) / pointers.size);
        const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
        const gap = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) + 1;
        if (other) view?.zoom?.(gap(now) / gap(before), ...other);
        if (dx || dy) view?.drag?.({ dx, dy, pans: Boolean(other) || event.shiftKey || event.buttons > 1 });
    };

    stage.onpointerup = stage.onpointercancel = (event) => {
        if (pointers.delete(event.pointerId)) current()?.settle?.();
    };
    stage.onpointerleave = () => current()?.hover?.(NaN, NaN);
    stage.oncontextmenu = (event) => current()?.drag && event.preventDefault();
    stage.ondblclick = () => current()?.home?.();

    // A touchpad sends many small turns.
    let unturned = 0;
    const onWheel = (event) => {
        const view = current();
        if (!view?.zoom) return;
        event.preventDefault();
        const pixels = event.deltaY * PIXELS_BY_WHEEL_MODE[event.deltaMode];
        if (!view.turn || event.ctrlKey) return view.zoom(Math.exp(-0.0012 * pixels), ...place(event));
        unturned += pixels;
        if (Math.abs(unturned) < WHEEL_PIXELS_PER_PAGE) return;
        view.turn(-Math.sign(unturned));
        unturned = 0;
    };
    stage.addEventListener("wheel", onWheel, { passive: false });

    stage.onkeydown = (event) => {
        const view = current();
        if (!view?.drag || event.ctrlKey || event.metaKey || event.altKey) return;
        const arrow = ARROWS[event.key];
        if (arrow) view.drag({ dx: KEY_PIXELS * arrow[0], dy: KEY_PIXELS * arrow[1], pans: event.shiftKey });
        else if (event.key in ZOOM_KEYS) view.zoom(ZOOM_KEYS[event.key], stage.clientWidth / 2, stage.clientHeight / 2);
        else if (event.key in PAGE_KEYS) view.turn?.(PAGE_KEYS[event.key]);
        else if (event.key === "Home" || event.key === "0") view.home();
        else return;
        event.preventDefault();
    };
}
