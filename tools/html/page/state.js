// What the reader has chosen. Each part of the page redraws itself when its topic changes.
import { readView, symbols } from "./data.js";

/** @typedef {"view" | "selection" | "search" | "theme"} Topic */

export const state = {
    view: readView(0),
    /** @type {import("./data.js").Symbol | undefined} */
    selected: undefined,
    /** @type {Set<import("./data.js").Symbol> | undefined} Undefined while nothing is sought. */
    matches: undefined,
};

const changes = new EventTarget();

/**
 * @param {Topic[]} topics
 * @param {() => void} listener
 */
export function watch(topics, listener) {
    for (const topic of topics)
        changes.addEventListener(topic, listener);
}

/** @param {Topic} topic */
export function announce(topic) {
    changes.dispatchEvent(new Event(topic));
}

/** @param {import("./data.js").Symbol | undefined} symbol */
export function select(symbol) {
    if (symbol && symbol !== state.selected && state.view.functions.has(symbol)) {
        state.selected = symbol;
        announce("selection");
    }
}

/** @param {number} number */
export function showView(number) {
    if (number !== state.view.number)
        state.view = readView(number);
    const { functions, hottestNs } = state.view;
    if (!state.selected || !functions.has(state.selected))
        state.selected = [...functions.values()].find(row => row.selfNs === hottestNs)?.symbol;
    announce("view");
}

/** @param {string} text Part of a name, in either case. */
export function search(text) {
    const sought = text.trim().toLowerCase();
    const has = (/** @type {string} */ name) => name.toLowerCase().includes(sought);
    state.matches = sought ? new Set(symbols.filter(symbol => has(symbol.name))) : undefined;
    // Whole names would match nearly everything through their parameters, so they come second.
    if (state.matches?.size === 0)
        state.matches = new Set(symbols.filter(symbol => has(symbol.wholeName)));
    announce("search");
}
