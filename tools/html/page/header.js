// The top of the page: what ran, its sums, and the controls that act on everything below.
import { summary } from "./data.js";
import { diff, diffFigures } from "./diff.js";
import { byId, element, figureItems } from "./dom.js";
import { announce, search, showView, state, watch } from "./state.js";
import { countOf, countText, shareText, timeText } from "./units.js";

function showFigures() {
    const { view } = state;
    const figures = diff ? diffFigures(diff) : [
        ["Wall time", timeText(summary.wallNs)],
        [view.isCpuOnly ? "CPU time in functions" : "In functions", timeText(view.totalNs)],
        ["Waiting", view.waitNs ? shareText(view.waitNs, view.totalNs) : ""],
        ["Calls", view.calls ? countText(view.calls) : ""],
        ["Functions", countText(view.functions.size)],
        ["Threads", summary.threadCount > 1 ? countText(summary.threadCount) : ""],
        ["Profiler's cost", timeText(view.profilerNs)],
        ["Ending", summary.ending],
    ];
    byId("figures").replaceChildren(...figureItems(figures.filter(([, value]) => value)));
}

function startThreadPicker() {
    const picker = /** @type {HTMLSelectElement} */ (byId("thread"));
    const { threads, threadCount } = summary;
    const leftCount = threads.reduce((left, [, , count]) => left - count, threadCount);
    picker.hidden = threads.length === 0;
    picker.append(element("option", {}, `All ${countOf(threadCount, "thread")}`),
        ...threads.map(([name, id, count, ns]) => element("option", {},
            `${name} (${count > 1 ? countOf(count, "thread") : id}): ${timeText(ns)}`)));
    if (leftCount)
        picker.append(element("option", { disabled: true },
            `${countText(leftCount)} more: use calltick html --thread`));
    picker.onchange = () => showView(picker.selectedIndex);
}

function startSearch() {
    const field = /** @type {HTMLInputElement} */ (byId("search"));
    field.oninput = () => search(field.value);
    document.addEventListener("keydown", event => {
        if (event.key === "/" && event.target !== field) {
            event.preventDefault();
            field.focus();
            field.select();
        }
    });
}

function startThemes() {
    const { classList } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)");
    const setDark = (/** @type {boolean} */ isDark) => {
        classList.toggle("dark", isDark);
        announce("theme");
    };
    classList.toggle("dark", system.matches);
    system.onchange = () => setDark(system.matches);
    byId("theme").onclick = () => setDark(!classList.contains("dark"));
}

export function startHeader() {
    document.title = `${summary.program} - calltick`;
    byId("program").textContent = summary.program;
    byId("origin").textContent = summary.origin;
    byId("notes").append(...summary.notes.map(note => element("li", {}, note)));
    startThreadPicker();
    startSearch();
    startThemes();
    watch(["view"], showFigures);
}
