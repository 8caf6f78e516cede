// Draws points, lines and triangles with WebGL. Positions are relative to the shape's centre.

const VERTEX_SHADER = `#version 300 es
in vec3 position, heading;
in float value;
uniform mat3 turn;
uniform vec3 shift;
uniform vec4 lens;
uniform float scale, pointSize;
uniform vec2 range;
out vec3 seen, along;
out float share;
void main() {
    seen = turn * (scale * position) + shift;
    along = heading;
    share = (value - range.x) / range.y;
    gl_Position = vec4(lens.xy * seen.xy, lens.z * seen.z + lens.w, -seen.z);
    gl_PointSize = clamp(pointSize / -seen.z, 1.5, 128.0);
}`;

// Faces are lit flat and from both sides, points look like balls, and distance dims all. A line without values has the
// colour of its direction, as is usual for fibres.
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 seen, along;
in float share;
uniform int corners;
uniform bool hasValues;
uniform vec3 plain, backdrop;
uniform vec2 depths;
uniform sampler2D colours;
out vec4 colour;
void main() {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    vec3 base = hasValues && !isnan(share) ? texture(colours, vec2((0.5 + 255.0 * share) / 256.0, 0.5)).rgb : plain;
    if (corners == 2 && !hasValues && along != vec3(0.0)) base = mix(vec3(0.25), vec3(1.0), normalize(along));
    if (corners == 1) {
        vec2 offset = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
        if (dot(offset, offset) > 1.0) discard;
        normal = vec3(offset, sqrt(1.0 - dot(offset, offset)));
    }
    float light = 0.3 + 0.55 * max(0.0, dot(normal, normalize(vec3(-0.4, 0.55, 0.75)))) + 0.2 * abs(normal.z);
    float haze = (corners == 3 ? 0.2 : 0.65) * clamp((-seen.z - depths.x) / depths.y, 0.0, 1.0);
    colour = vec4(mix(corners == 2 ? base : base * light, backdrop, haze), 1.0);
}`;

const BACKDROP = [0.05, 0.06, 0.09];
const PLAIN = [0.62, 0.8, 1];
const BOX_COLOUR = [0.24, 0.27, 0.35];
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

// Interpolating equal values, as on a slice, leaves a few units in the last place of a float.
export const isConstant = ([least, most]) => most - least <= 5e-7 * Math.abs(most);

// For each vertex, how much its lines run along each axis.
export function headingsOf({ positions, lines }) {
    const headings = new Float32Array(lines.length && positions.length);
    for (let i = 0; i < lines.length; i += 2) {
        const [from, to] = [3 * lines[i], 3 * lines[i + 1]];
        const run = (axis) => Math.abs(positions[to + axis] - positions[from + axis]);
        const length = Math.hypot(run(0), run(1), run(2)) || 1;
        for (let axis = 0; axis < 3; axis++) {
            headings[from + axis] += run(axis) / length;
            headings[to + axis] += run(axis) / length;
        }
    }
    return headings;
}

function link(gl) {
    const program = gl.createProgram();
    for (const [kind, source] of [
        [gl.VERTEX_SHADER, VERTEX_SHADER],
        [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ]) {
        const shader = gl.createShader(kind);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    return program;
}

export class Painter {
    canvas = Object.assign(document.createElement("canvas"), { className: "picture whole" });
    #buffers = new Map();

    constructor() {
        this.gl = this.canvas.getContext("webgl2", { preserveDrawingBuffer: true, alpha: false });
        this.#start();
        this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
        this.canvas.addEventListener("webglcontextrestored", () => this.#start());
    }

    #start() {
        const { gl } = this;
        if (!gl) return;
        this.program = link(gl);
        this.#buffers.clear();
        gl.enable(gl.DEPTH_TEST);
        gl.clearColor(...BACKDROP, 1);
        gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    }

    // An array is sent only when it is new.
    #bind(name, target, array) {
        const held = this.#buffers.get(name) ?? { buffer: this.gl.createBuffer() };
        this.gl.bindBuffer(target, held.buffer);
        if (held.array !== array) this.gl.bufferData(target, array, this.gl.STATIC_DRAW);
        this.#buffers.set(name, { ...held, array });
    }

    #feed(attribute, width, name, array) {
        const { gl } = this;
        const place = gl.getAttribLocation(this.program, attribute);
        if (!array?.length) return gl.disableVertexAttribArray(place);
        this.#bind(name, gl.ARRAY_BUFFER, array);
        gl.enableVertexAttribArray(place);
        gl.vertexAttribPointer(place, width, gl.FLOAT, false, 0, 0);
    }

    #uniform = (name) => this.gl.getUniformLocation(this.program, name);

    #draw(name, { positions, headings, values, ...pieces }, plain) {
        const { gl } = this;
        this.#feed("position", 3, `${name} positions`, positions);
        this.#feed("heading", 3, `${name} headings`, headings);
        this.#feed("value", 1, `${name} values`, values);
        gl.uniform1i(this.#uniform("hasValues"), values?.length > 0);
        gl.uniform3fv(this.#uniform("plain"), plain);
        [
            ["points", gl.POINTS],
            ["lines", gl.LINES],
            ["triangles", gl.TRIANGLES],
        ].forEach(([kind, mode], i) => {
            if (!pieces[kind]?.length) return;
            this.#bind(`${name} ${kind}`, gl.ELEMENT_ARRAY_BUFFER, pieces[kind]);
            gl.uniform1i(this.#uniform("corners"), i + 1);
            gl.drawElements(mode, pieces[kind].length, gl.UNSIGNED_INT, 0);
        });
    }

    // `axes` are the picture's, and `shift` leads from the eye to the centre along them. Lengths are times `scale`, which
    // makes the shape's radius 1.
    paint({ blocks, extent, range, table, axes, shift, scale, tangent, pointRadius }) {
        const { gl, canvas } = this;
        const far = Math.max(-shift[2] + 1.1, 0.1);
        const near = Math.max(-shift[2] - 1.1, far / 2000);
        const focus = Math.min(canvas.width, canvas.height) / tangent;
        const depth = [(far + near) / (near - far), (2 * far * near) / (near - far)];
        gl.viewport(0, 0, canvas.width, canvas.height);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        gl.uniformMatrix3fv(this.#uniform("turn"), true, axes.flat());
        gl.uniform3fv(this.#uniform("shift"), shift);
        gl.uniform4f(this.#uniform("lens"), focus / canvas.width, focus / canvas.height, ...depth);
        gl.uniform1f(this.#uniform("scale"), scale);
        gl.uniform1f(this.#uniform("pointSize"), pointRadius * focus);
        gl.uniform2f(this.#uniform("range"), range[0], range[1] - range[0] || 1);
        gl.uniform2f(this.#uniform("depths"), -shift[2] - 0.2, 1.2);
        gl.uniform3fv(this.#uniform("backdrop"), BACKDROP);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 256, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(table.buffer));
        const positions = Float32Array.from(
            { length: 24 },
            (_, i) => extent[i % 3] * (((i / 3) & (1 << (i % 3)) ? 1 : 0) - 0.5),
        );
        this.#draw("box", { positions, lines: Uint32Array.from(BOX_EDGES) }, BOX_COLOUR);
        gl.clear(gl.DEPTH_BUFFER_BIT); // so the box hides nothing
        this.#draw("shape", isConstant(range) ? { ...blocks, values: null } : blocks, PLAIN);
    }
}
