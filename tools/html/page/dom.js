// The only way that text gets into the page is as a text node, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text */
export function textCell(text) {
    return element("td", {}, text);
}

/** @param {import("./data.js").Symbol} symbol */
export function nameCell(symbol) {
    return element("td", { className: "name", title: symbol.wholeName },
        element("div", {}, element("button", {}, symbol.name), element("span", {}, symbol.place)));
}

/**
 * A cell with a bar under its text.
 * @param {string} text
 * @param {number} share Of 1.
 * @param {"self" | "total"} kind
 */
export function meterCell(text, share, kind) {
    const cell = element("td", { className: `meter ${kind}` }, text);
    cell.style.setProperty("--share", `${100 * share}%`);
    return cell;
}

/** @param {string[][]} figures Each is a label, a value and maybe a class. */
export function figureItems(figures) {
    return figures.map(([label, value, className = ""]) =>
        element("div", {}, element("dt", {}, label), element("dd", { className }, value)));
}

const PAGE_ROWS = 100;

/**
 * Fills `body` a page at a time, and returns the button that adds the next.
 * @template Item
 * @param {HTMLElement} body
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} rowOf
 */
export function fillInPages(body, items, rowOf, firstCount = PAGE_ROWS) {
    const more = element("button", { className: "more" });
    const add = (/** @type {number} */ count) => {
        const start = body.childElementCount;
        body.append(...items.slice(start, start + count).map(rowOf));
        const left = items.length - body.childElementCount;
        more.textContent = `Show more (${left.toLocaleString("en")} left)`;
        more.hidden = left === 0;
        return body.children[start];
    };
    more.onclick = () => add(PAGE_ROWS).querySelector("button")?.focus();
    add(firstCount);
    return more;
}
