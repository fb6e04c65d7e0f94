import type { ComponentProps } from "preact";
import { Table } from "../components/table";
import { absent, counted, duration, optional, percent, rate, signedPercent } from "../format";
import { FindingList } from "../sections/findings";
import { Study, type StudyProps } from "./study";

interface Job {
  alone_us: number | null;
  together_us: number | null;
  slowdown: number | null;
  by_seed: number[];
  beside: Record<string, number | null>;
}

interface Link {
  fabric: string;
  from: string;
  to: string;
  speed_gbps: number;
  demand: number;
  loads: Record<string, number>;
}

interface Result {
  answer: string;
  engine: string;
  engine_reason: string;
  seeds: number;
  tenants: Record<string, { floor: number | null; cap_gbps: number | null; jobs: Record<string, Job> }>;
  shared_links: number;
  links: Link[];
  findings: ComponentProps<typeof FindingList>["findings"];
}

const rowsOf = ({ tenants }: Result) =>
  Object.entries(tenants).flatMap(([tenant, { jobs, ...limits }]) =>
    Object.entries(jobs).map(([name, job]) => ({ tenant, name, ...limits, ...job })),
  );

type Row = ReturnType<typeof rowsOf>[number];

const names = [
  { title: "Tenant", words: true, cell: ({ tenant }: Row) => tenant },
  { title: "Job", words: true, cell: ({ name }: Row) => name },
];

function Slowdown({ share }: { share: number | null | undefined }) {
  const text = optional(share, signedPercent);
  return (share ?? 0) >= 0.05 ? <strong>{text}</strong> : text;
}

function spread({ by_seed }: Row) {
  if (by_seed.length < 2) return absent;
  const [least, most] = [signedPercent(Math.min(...by_seed)), signedPercent(Math.max(...by_seed))];
  return least === most ? "same" : `${least} to ${most}`;
}

function Jobs({ rows }: { rows: Row[] }) {
  return (
    <Table
      label="Alone and together"
      rows={rows}
      columns={[
        ...names,
        {
          title: "Floor",
          hidden: rows.every(({ floor }) => !floor),
          cell: ({ floor }) => optional(floor, percent),
        },
        {
          title: "Cap",
          hidden: rows.every(({ cap_gbps }) => !cap_gbps),
          cell: ({ cap_gbps }) => optional(cap_gbps, rate),
        },
        { title: "Alone", cell: ({ alone_us }) => optional(alone_us, duration) },
        { title: "Together", cell: ({ together_us }) => optional(together_us, duration) },
        { title: "Slower", cell: ({ slowdown }) => <Slowdown share={slowdown} /> },
        { title: "Over seeds", cell: spread },
      ]}
    />
  );
}

function Pairs({ rows, tenants }: { rows: Row[]; tenants: string[] }) {
  return (
    <>
      <p class="quiet">
        How much slower a job is when just one other tenant runs. The columns need not add up.
      </p>
      <Table
        label="Beside one other tenant"
        rows={rows}
        columns={[
          ...names,
          ...tenants.map((other) => ({
            title: `Beside ${other}`,
            cell: ({ beside }: Row) => (
              <Slowdown share={Object.hasOwn(beside, other) ? beside[other] : null} />
            ),
          })),
        ]}
      />
    </>
  );
}

function Links({ result: { links, shared_links } }: { result: Result }) {
  if (links.length === 0) return <p>No two tenants load the same link.</p>;
  const loads = (link: Link) =>
    Object.entries(link.loads)
      .map(([tenant, load]) => `${tenant} ${percent(load)}`)
      .join(", ");
  return (
    <>
      <p class="quiet">
        {counted(shared_links, "link")}, counted one way, under the first seed
        {shared_links > links.length && `; these are the busiest ${links.length}`}. A load is the share of a
        tenant's run, alone, for which it keeps the link busy. Demand is their sum.
      </p>
      <Table
        label="Shared links"
        rows={links}
        columns={[
          { title: "From", words: true, cell: ({ from }) => from },
          { title: "To", words: true, cell: ({ to }) => to },
          { title: "Speed", cell: ({ speed_gbps }) => rate(speed_gbps) },
          { title: "Demand", cell: ({ demand }) => percent(demand) },
          { title: "Load of each alone", words: true, cell: loads },
        ]}
      />
    </>
  );
}

export function Neighbours({ name, result }: StudyProps<Result>) {
  const rows = rowsOf(result);
  const tenants = Object.keys(result.tenants);
  return (
    <Study
      name={name}
      facts={[
        `${counted(tenants.length, "tenant")} with jobs`,
        `${result.engine} engine`,
        counted(result.seeds, "seed"),
      ]}
      parts={[
        { id: "jobs", title: "Alone and together", body: <Jobs rows={rows} /> },
        {
          id: "pairs",
          title: "Who slows whom",
          hidden: rows.every(({ beside }) => Object.keys(beside).length < 2),
          body: <Pairs rows={rows} tenants={tenants} />,
        },
        { id: "links", title: "Where they meet", body: <Links result={result} /> },
        { id: "findings", title: "Findings", body: <FindingList findings={result.findings} /> },
      ]}
    >
      <p class="panel">
        <strong>{result.answer}</strong>
      </p>
      <p class="quiet">
        Times are simulated, and are means over the seeds. A cap also holds when its tenant is alone.
      </p>
    </Study>
  );
}
