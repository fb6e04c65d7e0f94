import { useEffect } from "preact/hooks";
import { count, duration, optional } from "../format";
import { type Path, useAnswer } from "./api";
import { address, changed, chosen, Form, Legend, Links, Loaded, type ViewProps } from "./parts";

function Verdict({ trace, hops }: Path) {
  if (hops.length === 0) return <p class="verdict">This fabric has no path between them.</p>;
  return trace ? (
    <p class="verdict">
      <strong>Traced</strong> by a probe on source port {trace.source_port}, with a median round trip of{" "}
      {optional(trace.rtt_us, duration)} and {count(trace.lost)} of {count(trace.sent)} lost. A job's flow may
      be hashed onto another path.
    </p>
  ) : (
    <p class="verdict">
      <strong>Guessed</strong> from the plan's shortest paths, since no probe traced one in this time. Where a
      hop has a choice, its worst links are listed.
    </p>
  );
}

export function PathView({ scale, subject, span, beat }: ViewProps) {
  const { from, from_gpu, to, to_gpu } = chosen();
  const answer = useAnswer<Path>("dashboard/path", { ...subject, from, from_gpu, to, to_gpu }, span, beat);
  useEffect(() => {
    // The server's choice of ends could change with each refresh.
    if (from !== undefined || !answer.data) return;
    const { from: a, to: b } = answer.data;
    location.replace(changed({ from: a.server, from_gpu: a.gpu, to: b.server, to_gpu: b.gpu }));
  }, [from, answer.data]);
  const ends = [
    ["from", "From server", from, from_gpu],
    ["to", "To server", to, to_gpu],
  ] as const;
  return (
    <>
      <Form key={String(ends)} action="Show path" done={(fields) => location.assign(address("path", fields))}>
        {ends.map(([name, label, server, gpu]) => (
          <>
            <label>
              {label}
              <input name={name} required size={14} defaultValue={server} />
            </label>
            <label>
              GPU
              <input name={`${name}_gpu`} required size={2} defaultValue={gpu ?? "0"} />
            </label>
          </>
        ))}
      </Form>
      <Loaded answer={from === undefined ? { ...answer, data: undefined } : answer}>
        {(path) => (
          <>
            {path.nvlink && <p>NVLink joins these GPUs, so their traffic need not use this fabric.</p>}
            <Verdict {...path} />
            <Links
              label="Path"
              scale={scale}
              rows={path.hops.flatMap(({ choices, worst }, hop) =>
                worst.map((link) => ({ ...link, hop, choices })),
              )}
              more={[
                {
                  title: "Hop",
                  cell: ({ hop, choices }) =>
                    `${hop + 1}${choices > 1 ? `, one of ${count(choices)} links` : ""}`,
                },
              ]}
            />
            <Legend scale={scale} />
          </>
        )}
      </Loaded>
    </>
  );
}
