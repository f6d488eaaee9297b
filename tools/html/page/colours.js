// The graphs' colours. The style sheet holds them, so that they follow the theme.
import { ratio } from "./units.js";
import { state, watch } from "./state.js";

/** @type {Map<string, string>} */
const knownColours = new Map();
watch(["theme"], () => knownColours.clear());

/** @param {string} name Of a property in the style sheet. */
export function colour(name) {
    const value = knownColours.get(name) ??
        getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    knownColours.set(name, value);
    return value;
}

/**
 * @param {string} from
 * @param {string} to
 * @param {number} share How far towards `to`, of 1.
 */
export function blend(from, to, share) {
    const [start, end] = [from, to].map(name => parseInt(colour(name).slice(1), 16));
    const channels = [16, 8, 0].map(shift => Math.round(
        (start >> shift & 255) * (1 - share) + (end >> shift & 255) * share));
    return `rgb(${channels.join()})`;
}

/**
 * The more self time a function has, the hotter it is, wherever it appears.
 * @param {import("./data.js").Symbol | undefined} symbol
 */
export function heatOf(symbol) {
    const figures = symbol && state.view.functions.get(symbol);
    if (!figures)
        return colour("same");
    const heat = Math.sqrt(ratio(figures.selfNs, state.view.hottestNs));
    return heat < 0.5 ? blend("cold", "warm", 2 * heat) : blend("warm", "hot", 2 * heat - 1);
}

/**
 * A legend is a row of words and swatches; a swatch is the colours of its gradient.
 * @typedef {(string | string[])[]} Legend
 * @type {Legend}
 */
export const HEAT_LEGEND = ["little self time", ["cold", "warm", "hot"], "much"];
