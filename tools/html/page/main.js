import { startDetails } from "./details.js";
import { startGraphs } from "./graphs.js";
import { startHeader } from "./header.js";
import { showView } from "./state.js";
import { startTable } from "./table.js";

startHeader();
startGraphs();
startTable();
startDetails();
showView(0);
