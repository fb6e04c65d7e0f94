import { EachFabric } from "../components/each-fabric";
import { Facts } from "../components/facts";
import { StepChart } from "../components/step-chart";
import type { NetworkCounters, Timeline } from "../data";
import { seesQueues } from "../engine";
import { count, duration, rate, size } from "../format";
import { binned } from "../series";
import type { Section } from "./section";

const measures = [
  { field: "max_queue_bytes", name: "Deepest queue", none: "No queues.", format: size, perBin: false },
  { field: "pfc_pauses", name: "PFC pauses", none: "No pauses.", format: count, perBin: true },
  { field: "delivered_gbps", name: "Throughput", none: "No data delivered.", format: rate, perBin: false },
  { field: "ecn_marks", name: "ECN marks", none: "No ECN marks.", format: count, perBin: true },
  { field: "drops", name: "Drops", none: "No drops.", format: count, perBin: true },
] as const;

function Charts({ timeline, group, queues }: { timeline: Timeline; group: string; queues: boolean }) {
  const simulated = measures.filter(({ field }) => queues || field === "delivered_gbps");
  const drawn = simulated.filter(({ field }) => timeline[field].some((value) => value > 0));
  const empty = simulated.filter((measure) => !drawn.includes(measure));
  return (
    <>
      {empty.length > 0 && <p>{empty.map(({ none }) => none).join(" ")}</p>}
      <div class="stack">
        {drawn.map(({ field, name, format, perBin }) => {
          const { time_us, values } = binned(timeline, timeline[field]);
          return (
            <StepChart
              key={field}
              label={perBin ? `${name} per ${duration(timeline.step_us)}` : name}
              time_us={time_us}
              lines={[{ name, values }]}
              format={format}
              whole={field !== "delivered_gbps"}
              filled
              group={group}
              height={150}
            />
          );
        })}
      </div>
    </>
  );
}

function Totals({ network }: { network: NetworkCounters }) {
  return (
    <div class="panel">
      <Facts
        facts={[
          ["Delivered", size(network.bytes_delivered)],
          ["Packet hops", count(network.packet_hops)],
          ["PFC pauses", count(network.pfc_pauses)],
          ["ECN marks", count(network.ecn_marks)],
          ["Drops", count(network.drops)],
          ["Trims", count(network.trims)],
          ["Retransmits", count(network.retransmits)],
          ["Timeouts", count(network.timeouts)],
        ]}
      />
    </div>
  );
}

export const timeline: Section = {
  id: "timeline",
  title: "Over time",
  applies: ({ simulation }) => simulation !== null,
  Body({ report }) {
    const queues = seesQueues(report);
    return (
      <>
        {queues && report.simulation ? (
          <Totals network={report.simulation.network} />
        ) : (
          <p>The flow engine does not simulate queues, pauses, marks or drops.</p>
        )}
        <EachFabric report={report}>
          {(fabric) =>
            fabric.timeline ? (
              <Charts timeline={fabric.timeline} group={fabric.name} queues={queues} />
            ) : (
              <p class="quiet">Nothing was recorded over time on this fabric.</p>
            )
          }
        </EachFabric>
      </>
    );
  },
};
