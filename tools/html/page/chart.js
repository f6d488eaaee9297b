// The canvas that every graph is drawn on, as rows of boxes. It is only as tall as its window.
import { colour } from "./colours.js";
import { byId, element } from "./dom.js";
import { state, watch } from "./state.js";

/**
 * @typedef {object} Box
 * @property {number} row
 * @property {number} left In pixels.
 * @property {number} width
 * @property {string} label
 * @property {string} fill
 * @property {import("./data.js").Symbol} [symbol]
 * @property {number} [waitShare]
 * @property {boolean} [hasCursor]
 * @property {() => string[]} [describe] A name, then facts.
 * @property {() => void} [open]
 *
 * @typedef {object} Graph
 * @property {(width: number, rowLimit: number) => Box[]} layOut
 * @property {Record<string, () => void>} keys
 * @property {() => boolean} isZoomed
 * @property {() => import("./colours.js").Legend} legend
 * @property {string} help
 * @property {string[]} [notes] What it leaves out.
 * @property {number} firstRow At the top of the window to begin with.
 * @property {(at: number, factor: number, shift: number) => void} [move] In shares of the width.
 */

const ROW_HEIGHT = 19;
export const LEAST_WIDTH = 1;
const ROWS_AHEAD = 30;
const TEXT_MARGIN = 4;
const DRAG_PIXELS = 4;

const viewport = byId("chart");
const sheet = /** @type {HTMLElement} */ (viewport.firstElementChild);
const canvas = /** @type {HTMLCanvasElement} */ (sheet.firstElementChild);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const resetButton = /** @type {HTMLButtonElement} */ (byId("reset"));

/** @type {Graph} */
let graph;
/** @type {Box[]} */
let boxes = [];

/** @param {Box} box */
function fillOf(box) {
    if (!state.matches || !box.symbol)
        return box.fill;
    return colour(state.matches.has(box.symbol) ? "match" : "muted");
}

/**
 * The end of a name tells more than its start.
 * @param {string} label
 * @param {number} room In characters.
 */
function fitted(label, room) {
    return label.length <= room ? label : room < 4 ? "" : `…${label.slice(1 - room)}`;
}

/**
 * @param {Box} box
 * @param {number} top
 * @param {number} letterWidth
 */
function paintBox(box, top, letterWidth) {
    const width = box.width > 2 ? box.width - 1 : box.width, height = ROW_HEIGHT - 1;
    pen.fillStyle = fillOf(box);
    pen.fillRect(box.left, top, width, height);
    if (box.waitShare) {
        pen.fillStyle = colour("waiting");
        pen.fillRect(box.left, top + height - 2, width * box.waitShare, 2);
    }
    const isSelected = box.symbol !== undefined && box.symbol === state.selected;
    const showsCursor = box.hasCursor && viewport.matches(":focus-visible");
    if (showsCursor || (isSelected && width > 3)) {
        const inset = (pen.lineWidth = showsCursor ? 2 : 1) / 2;
        pen.strokeStyle = colour(showsCursor ? "accent" : "text");
        pen.strokeRect(box.left + inset, top + inset, width - 2 * inset, height - 2 * inset);
    }
    const room = Math.floor((width - 2 * TEXT_MARGIN) / letterWidth);
    if (room > 0) {
        pen.fillStyle = colour("text");
        pen.fillText(fitted(box.label, room), box.left + TEXT_MARGIN, top + 13, width);
    }
}

function paint() {
    const { clientWidth, clientHeight, scrollTop } = viewport;
    canvas.width = clientWidth * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    canvas.style.width = `${clientWidth}px`;
    canvas.style.height = `${clientHeight}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${colour("mono")}`;
    const letterWidth = pen.measureText("m").width;
    for (const box of boxes) {
        const top = box.row * ROW_HEIGHT - scrollTop;
        if (top > -ROW_HEIGHT && top < clientHeight)
            paintBox(box, top, letterWidth);
    }
}

/** @param {Box | undefined} box */
function showReadout(box) {
    const [name, ...facts] = box?.describe?.() ?? [];
    byId("readout").replaceChildren(...name === undefined ? [graph.help] :
        [element("b", {}, name), ...facts.map(fact => element("span", {}, fact))]);
}

function redraw(scrollTop = viewport.scrollTop) {
    const bottomRow = Math.ceil((scrollTop + viewport.clientHeight) / ROW_HEIGHT);
    boxes = graph.layOut(viewport.clientWidth, bottomRow + ROWS_AHEAD);
    const height = ROW_HEIGHT * boxes.reduce((rows, box) => Math.max(rows, box.row + 1), 0);
    sheet.style.height = `${height}px`;
    if (!viewport.style.getPropertyValue("--wanted")) // A zoom must not move what lies below.
        viewport.style.setProperty("--wanted", `${height}px`);
    if (scrollTop !== viewport.scrollTop)
        viewport.scrollTop = scrollTop;
    resetButton.disabled = !graph.isZoomed();
    paint();
}

/** @param {Graph} shown */
export function showGraph(shown) {
    graph = shown;
    viewport.style.removeProperty("--wanted");
    byId("legend").replaceChildren(...graph.legend().map(part => {
        if (typeof part === "string")
            return element("span", {}, part);
        const swatch = element("i", {});
        const stops = (part.length > 1 ? part : [...part, ...part]).map(name => `var(--${name})`);
        swatch.style.background = `linear-gradient(90deg, ${stops.join()})`;
        swatch.style.width = `${20 * part.length}px`;
        return swatch;
    }));
    byId("graph-notes").textContent = graph.notes?.join("; ") ?? "";
    showReadout(undefined);
    redraw(graph.firstRow * ROW_HEIGHT);
}

/** @param {MouseEvent} event */
function boxAt({ offsetX, offsetY }) {
    const row = Math.floor((offsetY + viewport.scrollTop) / ROW_HEIGHT);
    return boxes.find(box => box.row === row && offsetX >= box.left &&
        offsetX < box.left + box.width);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
    const action = graph.keys[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey)
        return;
    event.preventDefault();
    action();
    redraw();
    const cursor = boxes.find(box => box.hasCursor);
    showReadout(cursor);
    if (cursor) {
        const top = cursor.row * ROW_HEIGHT, least = top + ROW_HEIGHT - viewport.clientHeight;
        viewport.scrollTop = Math.min(top, Math.max(viewport.scrollTop, least));
    }
}

function listenToPointer() {
    let pressX = 0, lastX = 0;
    canvas.onmousedown = event => pressX = lastX = event.offsetX;
    canvas.onmouseleave = () => showReadout(undefined);
    canvas.onmousemove = event => {
        if (event.buttons === 1 && graph.move) {
            graph.move(0, 1, (lastX - event.offsetX) / viewport.clientWidth);
            lastX = event.offsetX;
            redraw();
        }
        showReadout(boxAt(event));
    };
    canvas.onclick = event => {
        if (Math.abs(event.offsetX - pressX) < DRAG_PIXELS) {
            boxAt(event)?.open?.();
            redraw();
        }
    };
    canvas.addEventListener("wheel", event => {
        if (!graph.move || !(event.ctrlKey || event.metaKey))
            return;
        event.preventDefault();
        graph.move(event.offsetX / viewport.clientWidth, 2 ** (event.deltaY / 200), 0);
        redraw();
    }, { passive: false });
}

export function startChart() {
    listenToPointer();
    viewport.onkeydown = pressKey;
    viewport.onscroll = () => redraw();
    viewport.onfocus = viewport.onblur = paint;
    resetButton.onclick = () => {
        graph.keys.Escape();
        redraw();
        viewport.focus();
    };
    new ResizeObserver(() => requestAnimationFrame(() => redraw())).observe(viewport);
    watch(["selection", "search", "theme"], () => redraw());
}
