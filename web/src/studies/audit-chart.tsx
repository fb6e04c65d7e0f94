import { useLayoutEffect } from "preact/hooks";
import uPlot from "uplot";
import { axis, dashes, hues, labelRoom } from "../components/chart-style";
import { Cut, some } from "../components/cut";
import { useWidth } from "../components/use-width";
import { byteRate, counted, exactSize, optional } from "../format";
import type { Run } from "./audit-data";

/** The axis counts doublings of the size. */
function options(simulated: boolean, width: number): uPlot.Options {
  const sizeAt = (power: number | null) => optional(power, (at) => exactSize(Math.round(2 ** at)));
  const curve = (label: string, index: number): uPlot.Series => ({
    label,
    stroke: hues[index],
    dash: dashes[index],
    width: 2,
    spanGaps: true,
    points: { show: true, size: 6, fill: hues[index] },
    value: (_, value) => optional(value, byteRate),
  });
  return {
    width,
    height: 260,
    padding: [10, 30, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: (_plot, low, high) => (low < high ? [low, high] : [low - 1, high + 1]) },
      y: { range: (_plot, _low, high) => [0, high * 1.08 || 1] },
    },
    axes: [
      { ...axis, size: 28, space: labelRoom, incrs: [1, 2, 5, 10], values: (_, at) => at.map(sizeAt) },
      { ...axis, size: 78, values: (_, at) => at.map(byteRate) },
    ],
    series: [
      { label: "Size", value: (_, power) => sizeAt(power) },
      curve("Measured", 0),
      ...(simulated ? [curve("Expected (simulated)", 1)] : []),
    ],
  };
}

function sentence({ verdict, why, cause, judged }: Run): string {
  if (!judged) return `Not checked: ${why}`;
  const lead =
    verdict === "slow" ? `Slow (likely cause: ${cause})` : verdict === "faster" ? "Faster" : "As expected";
  const expected = byteRate(judged.expected_busbw_gbyte_s);
  return `${lead}: ${byteRate(judged.busbw_gbyte_s)} against ${expected} at ${exactSize(judged.size_bytes)}.`;
}

function Curves({ run }: { run: Run }) {
  const [ref, width] = useWidth();
  useLayoutEffect(() => {
    const rows = run.rows.filter((row) => row.size_bytes > 0).sort((a, b) => a.size_bytes - b.size_bytes);
    if (!ref.current || width === 0 || rows.length === 0) return undefined;
    const expected = rows.map((row) => row.expected_busbw_gbyte_s);
    const simulated = expected.some((value) => value !== null);
    const data: uPlot.AlignedData = [
      rows.map((row) => Math.log2(row.size_bytes)),
      rows.map((row) => row.busbw_gbyte_s),
      ...(simulated ? [expected] : []),
    ];
    const plot = new uPlot(options(simulated, width), data, ref.current);
    return () => plot.destroy();
  }, [run, ref, width]);
  return (
    <figure class="panel chart">
      <figcaption>
        Bus bandwidth by message size: {run.collective ?? "a collective"}
        {run.ranks !== null && ` on ${counted(run.ranks, "GPU")}`}
      </figcaption>
      <p>{sentence(run)}</p>
      <div ref={ref} />
      <p class="quiet">
        <code>{run.source}</code>
        {run.hosts.length > 0 && `, on ${some(run.hosts, run.hosts_total)}`}. {run.assumptions.join(" ")}
      </p>
    </figure>
  );
}

export function Runs({ runs, total }: { runs: Run[]; total: number }) {
  return (
    <>
      <div class="stack">
        {runs.map((run) => (
          <Curves key={run} run={run} />
        ))}
      </div>
      <Cut shown={runs.length} total={total} whole="--json" />
    </>
  );
}
