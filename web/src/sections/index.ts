import { assumptions } from "./assumptions";
import { breakdown } from "./breakdown";
import { busiest } from "./busiest";
import { completion } from "./completion";
import { engines } from "./engines";
import { fabric } from "./fabric";
import { findings } from "./findings";
import { iteration } from "./iteration";
import { jobs } from "./jobs";
import { needs } from "./needs";
import { sweep } from "./sweep";
import { timeline } from "./timeline";

/** In the order of the page. A new section is a file in this folder and a name here. */
export const sections = [
  findings,
  jobs,
  breakdown,
  iteration,
  sweep,
  engines,
  fabric,
  completion,
  timeline,
  busiest,
  needs,
  assumptions,
];
