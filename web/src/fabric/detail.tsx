import { count, counted, percent, size } from "../format";
import type { Box, Line } from "./layout";

export type Selection = Box | Line;

export function describe(selection: Selection, queues: boolean): { title: string; facts: string[] } {
  if ("edge" in selection) {
    const { edge, ends } = selection;
    const facts = [counted(edge.links, "cable")];
    if (edge.load !== null) facts.push(`${edge.links > 1 ? "busiest at" : "load"} ${percent(edge.load)}`);
    return { title: ends.map(({ node }) => node.name).join(" ↔ "), facts };
  }
  const { name, members, load, pauses, max_queue_bytes } = selection.node;
  const facts = members > 1 ? [`${count(members)} devices`] : [];
  if (load !== null) facts.push(`busiest link at ${percent(load)}`);
  if (queues) facts.push(`deepest queue ${size(max_queue_bytes)}`, counted(pauses, "pause"));
  return { title: name, facts };
}

export function Detail({ selection, queues }: { selection: Selection | null; queues: boolean }) {
  if (!selection) {
    return (
      <p class="detail quiet">Point at a box or a line for its figures. Arrow keys move between boxes.</p>
    );
  }
  const { title, facts } = describe(selection, queues);
  return (
    <p class="detail">
      <strong>{title}</strong> {facts.join(" · ")}
    </p>
  );
}
