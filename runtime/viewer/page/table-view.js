// An output as rows of numbers, a page at a time.

import { button, element } from "./dom.js";

export class TableView {
    options = { first: 0 };
    hint = "";
    #sheet = element("div", { className: "sheet", tabIndex: 0, role: "region", "aria-label": "Table" });
    roots = [this.#sheet];

    constructor(page) {
        const turn = (pages) => () => {
            this.options.first = this.table.first + pages * this.table.pageLength;
            this.#sheet.scrollTop = 0;
            page.lookAgain();
        };
        this.tools = [button("Previous", turn(-1), { hidden: true }), button("Next", turn(1), { hidden: true })];
    }

    show({ table }) {
        const { columns, rows, first, count, pageLength } = (this.table = table);
        const head = element("tr", {}, ...["", ...columns].map((name) => element("th", { scope: "col" }, name)));
        const body = rows.map((cells, i) =>
            element(
                "tr",
                {},
                element("th", { scope: "row" }, first + i),
                ...cells.map((cell) => element("td", {}, cell)),
            ),
        );
        this.#sheet.replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
        const [previous, next] = this.tools;
        previous.hidden = next.hidden = count <= pageLength;
        previous.disabled = first === 0;
        next.disabled = first + pageLength >= count;
        this.isEmpty = count === 0;
        this.size = `${count.toLocaleString("en")} row${count === 1 ? "" : "s"}`;
    }
}
