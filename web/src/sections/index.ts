import { assumptions } from "./assumptions";
import { busiest } from "./busiest";
import { completion } from "./completion";
import { fabric } from "./fabric";
import { findings } from "./findings";
import { jobs } from "./jobs";
import { needs } from "./needs";
import { timeline } from "./timeline";

/** In the order of the page. A new section is a file in this folder and a name here. */
export const sections = [findings, jobs, fabric, completion, timeline, busiest, needs, assumptions];
