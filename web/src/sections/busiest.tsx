import { EachFabric } from "../components/each-fabric";
import { type Column, Table } from "../components/table";
import type { LinkCounters } from "../data";
import { seesQueues } from "../engine";
import { loadClass } from "../fabric/load";
import { absent, count, duration, percent, rate, size } from "../format";
import type { Section } from "./section";

function Load({ load }: { load: number }) {
  return (
    <>
      {percent(load)}
      <span class={`meter ${loadClass(load)}`}>
        <span style={{ width: `${Math.min(load, 1) * 100}%` }} />
      </span>
    </>
  );
}

const columns = (queues: boolean): Column<LinkCounters>[] => [
  {
    title: "Link",
    words: true,
    cell: ({ from, port, to }) => (
      <>
        {from} <span class="quiet">port {port}</span> → {to}
      </>
    ),
  },
  { title: "Load", cell: ({ load }) => <Load load={load} /> },
  { title: "Speed", cell: (link) => rate(link.speed_gbps) },
  { title: "Carried", cell: (link) => size(link.bytes) },
  { title: "Deepest queue", hidden: !queues, cell: (link) => size(link.max_queue_bytes) },
  { title: "PFC pauses", hidden: !queues, cell: (link) => count(link.pfc_pauses) },
  {
    title: "Paused for",
    hidden: !queues,
    cell: ({ paused_us }) => (paused_us > 0 ? duration(paused_us) : absent),
  },
  { title: "ECN marks", hidden: !queues, cell: (link) => count(link.ecn_marks) },
  { title: "Drops", hidden: !queues, cell: (link) => count(link.drops) },
];

export const busiest: Section = {
  id: "busiest",
  title: "Busiest links",
  applies: ({ simulation }) => simulation !== null,
  Body: ({ report }) => (
    <EachFabric report={report}>
      {(fabric) =>
        fabric.busiest.length > 0 ? (
          <Table
            label={`Busiest links of ${fabric.name}`}
            columns={columns(seesQueues(report))}
            rows={fabric.busiest}
          />
        ) : (
          <p class="quiet">No traffic crossed this fabric.</p>
        )
      }
    </EachFabric>
  ),
};
