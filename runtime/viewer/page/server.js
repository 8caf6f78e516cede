// Talking to the server. Paths are relative, so each holds the token. runtime/viewer/server.h lists them.

export const CANCELLED = 409;
const ARRAYS = { uint8: Uint8Array, uint32: Uint32Array, float: Float32Array };

// The head of an answer, whose `blocks` have become typed arrays.
function unpack(buffer) {
    const length = new DataView(buffer).getUint32(0, true);
    const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
    const start = 4 * Math.ceil(1 + length / 4);
    for (const [name, { type, offset, count }] of Object.entries(head.blocks))
        head.blocks[name] = new ARRAYS[type](buffer, start + offset, count);
    return head;
}

// Gives the `status` and the program's `version`, with an `answer` or an `error`. It never throws.
export async function ask(path, request = {}) {
    try {
        const response = await fetch(path, { method: "POST", body: JSON.stringify(request) });
        const outcome = { status: response.status, version: Number(response.headers.get("Viz-Version")) };
        if (response.ok) return { ...outcome, answer: unpack(await response.arrayBuffer()) };
        return { ...outcome, error: await response.text() };
    } catch {
        return { status: 0, error: "The viewer did not answer." };
    }
}

export const cancel = () => navigator.sendBeacon("cancel", "{}");

// Calls `take` with the compiler's state whenever that changes, and with null while the server is out of reach.
export async function watchState(take) {
    for (let revision = -1; ; ) {
        const state = await fetch(`state?${revision}`)
            .then((response) => response.json())
            .catch(() => null);
        revision = state?.revision ?? -1;
        take(state);
        if (!state) await new Promise((resolve) => setTimeout(resolve, 1000));
    }
}
