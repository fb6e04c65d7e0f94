import { count, duration, optional } from "../format";
import { type Path, useAnswer } from "./api";
import { address, chosen, Form, Legend, Links, Loaded, type ViewProps } from "./parts";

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
  const ends = [
    ["from", "From server", from ?? answer.data?.from.server, from_gpu ?? answer.data?.from.gpu],
    ["to", "To server", to ?? answer.data?.to.server, to_gpu ?? answer.data?.to.gpu],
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
              <input name={`${name}_gpu`} required size={2} defaultValue={String(gpu ?? 0)} />
            </label>
          </>
        ))}
      </Form>
      <Loaded answer={answer}>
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
