import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import { activityOf, inOrder } from "../activities";
import { ActivityLabel } from "../components/activity-label";
import { useWidth } from "../components/use-width";
import type { Iteration, Span } from "../data";
import { counted, duration } from "../format";
import { moved } from "./geometry";
import { plotIteration } from "./plot";

const moves = [
  { name: "Zoom in", scale: 0.5, shift: 0 },
  { name: "Zoom out", scale: 2, shift: 0 },
  { name: "Earlier", scale: 1, shift: -0.5 },
  { name: "Later", scale: 1, shift: 0.5 },
];

function Detail({ span, lanes }: { span?: Span; lanes: string[] }) {
  if (!span) {
    return (
      <p class="detail quiet">Point at a bar for its times. Drag to zoom in; double-click to see it all.</p>
    );
  }
  return (
    <p class="detail">
      <strong>{activityOf(span.activity).name}</strong> on {lanes[span.lane]}:{" "}
      {duration(span.end_us - span.start_us)}, from {duration(span.start_us)}
    </p>
  );
}

export function IterationChart({ iteration }: { iteration: Iteration }) {
  const { job, lanes, spans, end_us, left_out_periods } = iteration;
  const [ref, width] = useWidth();
  const [pointed, point] = useState<Span | undefined>(undefined);
  const plot = useRef<uPlot | null>(null);
  const activities = useMemo(() => inOrder(spans.map(({ activity }) => activity)), [spans]);
  useLayoutEffect(() => {
    if (!ref.current || width === 0) return undefined;
    plot.current = plotIteration(iteration, ref.current, width, point);
    return () => plot.current?.destroy();
  }, [iteration, ref, width]);
  const move = (scale: number, shift: number) => {
    const { min, max } = plot.current?.scales.x ?? {};
    const [from, to] = moved([min ?? 0, max ?? end_us], scale, shift, end_us);
    plot.current?.setScale("x", { min: from, max: to });
  };
  return (
    <figure class="panel chart lanes">
      <figcaption>{job}</figcaption>
      <div class="zoom">
        {moves.map(({ name, scale, shift }) => (
          <button key={name} type="button" onClick={() => move(scale, shift)}>
            {name}
          </button>
        ))}
      </div>
      <div ref={ref} />
      <div class="activities">
        {activities.map((key) => (
          <ActivityLabel key={key} activity={activityOf(key)} />
        ))}
      </div>
      {left_out_periods > 0 && (
        <p class="quiet">
          Not drawn: {counted(left_out_periods, "further repeat")} of the steady state, which the job's time
          includes.
        </p>
      )}
      <Detail span={pointed} lanes={lanes} />
    </figure>
  );
}
