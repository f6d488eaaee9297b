// The tabs above the chart, and what a search has found in it.
import { showGraph, startChart } from "./chart.js";
import { byId, element } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { state, watch } from "./state.js";
import { CallTree } from "./tree.js";
import { countOf, shareText, timeText } from "./units.js";

/** @type {CallTree} */
let tree;

/** @type {Map<string, () => import("./chart.js").Graph>} */
const graphKinds = new Map();
graphKinds.set("Flame graph", () => new FlameGraph(tree.root(false)));
graphKinds.set("Inverted", () => new FlameGraph(tree.root(true)));

let [[graphKind, makeGraph]] = graphKinds;

function showTab() {
    for (const tab of byId("tabs").children)
        tab.setAttribute("aria-pressed", String(tab.textContent === graphKind));
    showGraph(makeGraph());
}

function showMatches() {
    const { matches, view } = state;
    const found = [...view.functions.values()].filter(row => matches?.has(row.symbol));
    // Past the path budget the tree knows too little, and each function's own total is a bound.
    const ns = found.reduce((most, row) => Math.max(most, row.totalNs),
        matches ? tree.timeUnder(matches) : 0);
    byId("matches").textContent = !matches ? "" : !found.length ? "No function matches" :
        `${countOf(found.length, "function")}, ${timeText(ns)} (${shareText(ns, view.totalNs)})`;
}

export function startGraphs() {
    startChart();
    byId("tabs").append(...[...graphKinds].map(kind => element("button", {
        onclick() {
            [graphKind, makeGraph] = kind;
            showTab();
        },
    }, kind[0])));
    watch(["view"], () => {
        tree = new CallTree(state.view);
        showTab();
    });
    watch(["view", "search"], showMatches);
}
