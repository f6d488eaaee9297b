import { startDetails } from "./details.js";
import { diff, diffTable } from "./diff.js";
import { functionTable } from "./functions.js";
import { startGraphs } from "./graphs.js";
import { startHeader } from "./header.js";
import { startSource } from "./source.js";
import { showView, state } from "./state.js";
import { Table } from "./table.js";

startHeader();
startGraphs();
startDetails();
startSource();
if (diff) {
    const table = new Table(diffTable(diff));
    table.start(["search"]);
    table.show();
    state.selected = table.sortedRows().find(row => row.status !== "gone")?.symbol;
} else {
    new Table(functionTable).start(["view", "search"]);
}
showView(0);
