// The table of functions.
import { MARK, hasMark, placeOf } from "./data.js";
import { byId, element, fillInPages, meterCell } from "./dom.js";
import { select, state, watch } from "./state.js";
import { countText, ratio, shareText, timeText } from "./units.js";

/**
 * @typedef {import("./data.js").Figures} Figures
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Figures) => number | string} key Figures fall at first, and names rise.
 * @property {(row: Figures) => HTMLElement} cell
 * @property {() => boolean} [isShown]
 */

/** @param {string} text */
export function textCell(text) {
    return element("td", {}, text);
}

/** @param {import("./data.js").Symbol} symbol */
export function nameCell(symbol) {
    return element("td", { className: "name", title: symbol.wholeName },
        element("button", {}, symbol.name), element("span", {}, placeOf(symbol)));
}

/** @param {Figures} row */
export function longestText(row) {
    if (!row.calls)
        return "";
    return (hasMark(row, MARK.atLeast) ? ">" : "") +
        timeText(row.longestNs, hasMark(row, MARK.longestSampled) && !hasMark(row, MARK.atLeast)) +
        (hasMark(row, MARK.outlier) ? "!" : "");
}

/** @type {Column[]} */
const columns = [
    { title: "Function", key: row => row.symbol.name, cell: row => nameCell(row.symbol) },
    {
        title: "Self", key: row => row.selfNs,
        cell: row => meterCell(timeText(row.selfNs, hasMark(row, MARK.selfSampled)),
            ratio(row.selfNs, state.view.hottestNs), "self"),
    },
    {
        title: "Self %", key: row => row.selfNs,
        cell: row => textCell(shareText(row.selfNs, state.view.totalNs)),
    },
    {
        title: "Waiting", key: row => row.waitNs, isShown: () => state.view.waitNs > 0,
        cell: row => textCell(row.waitNs ? timeText(row.waitNs) : ""),
    },
    {
        title: "Total", key: row => row.totalNs,
        cell: row => meterCell(timeText(row.totalNs, hasMark(row, MARK.totalSampled)),
            ratio(row.totalNs, state.view.totalNs), "total"),
    },
    { title: "Calls", key: row => row.calls, cell: row => textCell(countText(row.calls)) },
    {
        title: "Longest", key: row => row.longestNs, isShown: () => !state.view.isCpuOnly,
        cell: row => textCell(longestText(row)),
    },
];

const order = { column: columns[1], isRising: false };

/** @param {Column} column */
function headOf(column) {
    const isName = column === columns[0];
    const head = element("th", { className: isName ? "name" : "" }, element("button", {
        onclick() {
            order.isRising = order.column === column ? !order.isRising : isName;
            order.column = column;
            showTable();
            /** @type {HTMLElement} */ (document.querySelector("[aria-sort] button")).focus();
        },
    }, column.title));
    if (column === order.column)
        head.setAttribute("aria-sort", order.isRising ? "ascending" : "descending");
    return head;
}

function sortedRows() {
    const { key } = order.column, sign = order.isRising ? 1 : -1;
    return [...state.view.functions.values()]
        .filter(row => state.matches?.has(row.symbol) ?? true)
        .sort((a, b) => key(a) < key(b) ? -sign : key(a) > key(b) ? sign : 0);
}

/** Tab stops at one row only; the arrow keys lead to the others. */
function markSelection() {
    const rows = [...byId("functions").querySelectorAll("tr.link")];
    const current = rows.find(row => row.id === `function-${state.selected?.id}`);
    for (const row of rows) {
        row.setAttribute("aria-current", String(row === current));
        row.querySelector("button")?.setAttribute("tabindex",
            row === (current ?? rows[0]) ? "0" : "-1");
    }
}

function showTable() {
    const shown = columns.filter(column => column.isShown?.() ?? true);
    const body = element("tbody", {});
    const more = fillInPages(body, sortedRows(), row => element("tr",
        { id: `function-${row.symbol.id}`, className: "link", onclick: () => select(row.symbol) },
        ...shown.map(column => column.cell(row))));
    const head = element("thead", {}, element("tr", {}, ...shown.map(headOf)));
    byId("functions").replaceChildren(element("table", {}, head, body), more);
    byId("functions").scrollTop = 0;
    more.addEventListener("click", markSelection);
    markSelection();
}

/** @param {KeyboardEvent} event */
function stepThroughRows(event) {
    const row = /** @type {HTMLElement} */ (event.target).closest("tr.link");
    if (!row || (event.key !== "ArrowDown" && event.key !== "ArrowUp"))
        return;
    event.preventDefault();
    const next = event.key === "ArrowDown" ? row.nextElementSibling : row.previousElementSibling;
    next?.querySelector("button")?.focus();
    next?.querySelector("button")?.click();
}

export function startTable() {
    byId("functions").onkeydown = stepThroughRows;
    watch(["view", "search"], showTable);
    watch(["selection"], markSelection);
}
