import { render } from "preact";
import type { Report } from "./data";
import { Page } from "./page";

const data = document.getElementById("data")?.textContent;
const root = document.getElementById("report");
if (!data || !root) throw new Error("The page lacks its data or its root element.");
render(<Page report={JSON.parse(data) as Report} />, root);
