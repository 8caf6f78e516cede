// The command line that repeats what the page shows.

import { sameWords } from "./inputs.js";

const quoted = (word) => (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function inputWords(inputs, input) {
    if (input.kind !== "value") return input.file === undefined ? [] : [`-${input.name}`, input.file];
    const words = inputs.words(input);
    return input.default && sameWords(words, input.default) ? [] : [`-${input.name}`, ...words];
}

// `start` is the words up to the program, and `step` the one that is shown, or undefined at the end.
export function commandLine({ start, program, inputs, output, isPicture, isWindowed, step }) {
    const parts = [start, ...inputs.list.map((input) => inputWords(inputs, input))];
    // A step limit drops a collection's active strands, and cannot be 0.
    const needsSnapshot =
        step !== undefined && output?.inStrands && output.isWritten && (step === 0 || !program.strand.isGrid);
    const limit = needsSnapshot ? program.limit : step || program.limit;
    if (limit) parts.push(["--limit", String(limit)]);
    if (needsSnapshot) parts.push(["--snapshot", String(step || 1)]);
    const isAlone = program.outputs.filter(({ isWritten }) => isWritten).length === 1;
    if (isPicture && !needsSnapshot)
        parts.push([isAlone ? "--output" : `--output-${output.name}`, `${program.name}.png`]);
    const notes = [
        needsSnapshot && `This step is the snapshot with the number ${String(step).padStart(4, "0")}.`,
        isWindowed && "The file has the program's own values, without the page's window and colour map.",
    ];
    return {
        text: parts
            .filter((words) => words.length > 0)
            .map((words) => words.map(quoted).join(" "))
            .join(" \\\n    "),
        note: notes.filter(Boolean).join(" "),
    };
}
