import { useEffect, useRef, useState } from "preact/hooks";
import { Table } from "../components/table";
import type { Finding } from "../data";
import { count, counted } from "../format";
import { FindingList } from "../sections/findings";
import { Study, type StudyProps } from "./study";

interface Case {
  summary: string;
  senders: string;
  receivers: string;
  example: { packet: string; path: { place: string; action: string; line: string | null }[] };
}

interface Proof {
  proved: boolean;
  source: "planned" | "given";
  pairs: { reachable: number; blocked: number };
  leaking_pairs: number;
  missing_pairs: number;
  fabrics: Record<string, { verdict: string }>;
  matrix: { names: string[]; rows: string[] };
  leaks: Case[];
  gaps: Case[];
  findings: Finding[];
}

/** From harmless to worst, which is the order of drawing. */
const states = [
  { letter: "o", sign: "•", words: "reaches, as it should", colour: "#2f6fb3" },
  { letter: "M", sign: "?", words: "should reach, and cannot", colour: "#a86a00" },
  { letter: "L", sign: "!", words: "leaks", colour: "#d1242f" },
];
const mostNamed = 30;
const side = 1000;
const casesOpen = 3;

const meaning = (letter?: string) =>
  states.find((state) => state.letter === letter)?.words ?? "is kept apart";

function Grid({ names, rows, shown }: Proof["matrix"] & { shown: number[] }) {
  return (
    <div class="panel scrolls">
      <table aria-label="Who reaches whom" style={{ width: "auto" }}>
        <tr>
          <th class="words">From ↓ to →</th>
          {shown.map((to) => (
            <th key={to} scope="col" style={{ verticalAlign: "bottom" }}>
              <span style={{ writingMode: "vertical-rl" }}>{names[to]}</span>
            </th>
          ))}
        </tr>
        {shown.map((from) => (
          <tr key={from}>
            <th scope="row" class="words">
              {names[from]}
            </th>
            {shown.map((to) => {
              const state = states.find(({ letter }) => letter === rows[from]?.[to]);
              return (
                <td
                  key={to}
                  title={`${names[from]} to ${names[to]}: ${meaning(state?.letter)}`}
                  style={{
                    background: state?.colour,
                    color: "#fff",
                    textAlign: "center",
                    padding: "0.3em 0.7em",
                  }}
                >
                  {state?.sign}
                </td>
              );
            })}
          </tr>
        ))}
      </table>
    </div>
  );
}

/** Faults are drawn larger than their cells, so that one among a million is seen. */
function Picture({ names, rows }: Proof["matrix"]) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [cell, setCell] = useState("Senders run down, and receivers to the right. Point at a cell.");
  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    const step = side / names.length;
    for (const { letter, colour } of states) {
      if (!pen) return;
      const size = Math.max(step, letter === "o" ? 2 : 8);
      const place = (index: number) => Math.min(index * step, side - size);
      pen.fillStyle = colour;
      rows.forEach((row, from) => {
        for (let to = row.indexOf(letter); to >= 0; to = row.indexOf(letter, to + 1))
          pen.fillRect(place(to), place(from), size, size);
      });
    }
  }, [names, rows]);
  const point = ({ offsetX, offsetY }: MouseEvent) => {
    const scale = names.length / (canvas.current?.clientWidth ?? side);
    const [from, to] = [Math.floor(offsetY * scale), Math.floor(offsetX * scale)];
    if (names[from] && names[to]) setCell(`${names[from]} to ${names[to]}: ${meaning(rows[from]?.[to])}`);
  };
  return (
    <div class="panel">
      <p class="quiet">{cell}</p>
      <canvas
        ref={canvas}
        width={side}
        height={side}
        onMouseMove={point}
        style={{ width: "min(100%, 40rem)", outline: "1px solid #8886" }}
      />
    </div>
  );
}

function Matrix({ names, rows }: Proof["matrix"]) {
  const [chosen, setChosen] = useState("");
  const all = names.map((_, index) => index);
  const own = names.indexOf(chosen);
  const others = all.filter(
    (other) => other !== own && (rows[own]?.[other] !== "." || rows[other]?.[own] !== "."),
  );
  return (
    <div class="stack">
      <p>
        {states.map(({ letter, sign, words, colour }) => (
          <span key={letter} style={{ marginRight: "1.5em" }}>
            <span style={{ background: colour, color: "#fff", padding: "0 0.5em" }}>{sign}</span> {words}
          </span>
        ))}
        <span class="quiet">An empty cell: nothing passes.</span>
      </p>
      {names.length <= mostNamed ? (
        <Grid names={names} rows={rows} shown={all} />
      ) : (
        <>
          <label>
            Show one tenant or service:{" "}
            <input list="members" value={chosen} onInput={(event) => setChosen(event.currentTarget.value)} />
          </label>
          <datalist id="members">
            {names.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          {own >= 0 && others.length > mostNamed && (
            <p class="quiet">
              The first {mostNamed} of {count(others.length)} that it meets.
            </p>
          )}
          {own >= 0 && <Grid names={names} rows={rows} shown={[own, ...others.slice(0, mostNamed)]} />}
          <Picture names={names} rows={rows} />
        </>
      )}
    </div>
  );
}

function Cases({ cases }: { cases: Case[] }) {
  return (
    <div class="stack">
      {cases.map(({ summary, senders, receivers, example }, index) => (
        <details key={example} open={index < casesOpen}>
          <summary>{summary}</summary>
          <p class="quiet" style={{ overflowWrap: "anywhere" }}>
            From {senders} to {receivers || "a switch"}. Example: <code>{example.packet}</code>
          </p>
          <Table
            label="Path"
            rows={example.path}
            columns={[
              { title: "Place", words: true, cell: ({ place }) => place },
              { title: "What happens", words: true, cell: ({ action }) => action },
              { title: "Line", words: true, cell: ({ line }) => line && <code>{line}</code> },
            ]}
          />
        </details>
      ))}
    </div>
  );
}

export function Verify({ name, result }: StudyProps<Proof>) {
  const { leaks, gaps, pairs, fabrics } = result;
  const apart = Object.keys(fabrics).filter((fabric) => fabrics[fabric]?.verdict === "apart");
  const examined = result.matrix.names.length > 0;
  const unproved = leaks.length > 0 ? "Tenants are not apart." : "Isolation is not proved.";
  const findings = result.findings.filter(({ code }) => code !== "tenant-leak" && code !== "tenant-blocked");
  return (
    <Study
      name={name}
      facts={[
        result.source === "given"
          ? "from the configs that were given"
          : "from the configs that closwright would write",
        ...Object.entries(fabrics).map(([fabric, { verdict }]) => `${fabric}: ${verdict}`),
      ]}
      parts={[
        {
          id: "matrix",
          title: "Who reaches whom",
          hidden: !examined,
          body: <Matrix {...result.matrix} />,
        },
        { id: "leaks", title: "Leaks", hidden: leaks.length === 0, body: <Cases cases={leaks} /> },
        { id: "gaps", title: "Missing connections", hidden: gaps.length === 0, body: <Cases cases={gaps} /> },
        {
          id: "findings",
          title: "Findings",
          hidden: findings.length === 0,
          body: <FindingList findings={findings} />,
        },
      ]}
    >
      <p class="panel">
        <strong>{result.proved ? `Tenants are apart on ${apart.join(", ")}.` : unproved}</strong>{" "}
        {examined ? (
          <>
            {counted(pairs.reachable, "pair")} of servers reachable and {count(pairs.blocked)} blocked;{" "}
            {count(result.leaking_pairs)} with a leak, and {count(result.missing_pairs)} with a missing
            connection.
          </>
        ) : (
          "No config was read."
        )}
      </p>
    </Study>
  );
}
