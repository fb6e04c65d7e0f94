import { Cut } from "../components/cut";
import { Names } from "../components/names";
import { Table } from "../components/table";
import { count, counted } from "../format";
import type { Acceptance } from "./audit-data";

type Props = { acceptance: Acceptance };

export function AcceptanceVerdict({ acceptance: { verdict, passed, failed, untested } }: Props) {
  return (
    <p class={`outcome ${verdict}`}>
      <strong>Acceptance {verdict}.</strong> Of {counted(passed + failed + untested, "link")}, {count(passed)}{" "}
      passed, {count(failed)} failed and {count(untested)} {untested === 1 ? "is" : "are"} untested.
    </p>
  );
}

function Criteria({ acceptance: { criteria, not_judged } }: Props) {
  const reasons = criteria.flatMap(({ name, reasons }) => reasons.map((reason) => ({ name, ...reason })));
  return (
    <>
      <h3>Thresholds, and links by result</h3>
      <Table
        label="Thresholds"
        rows={criteria}
        columns={[
          { title: "Criterion", words: true, cell: (row) => row.name },
          { title: "Threshold", words: true, cell: (row) => row.threshold },
          { title: "Passed", cell: (row) => count(row.passed) },
          { title: "Failed", cell: (row) => count(row.failed) },
          { title: "Not checked", cell: (row) => count(row.not_checked) },
          { title: "Not applicable", cell: (row) => count(row.not_applicable) },
        ]}
      />
      <Names lead="Not judged, for want of a threshold" names={not_judged} />
      {reasons.length > 0 && (
        <>
          <h3>Why links were not checked</h3>
          <Table
            label="Reasons"
            rows={reasons}
            columns={[
              { title: "Criterion", words: true, cell: (row) => row.name },
              { title: "Why", words: true, cell: (row) => row.why },
              { title: "Links", cell: (row) => count(row.links) },
            ]}
          />
        </>
      )}
    </>
  );
}

function Links({ acceptance, verdict }: Props & { verdict: "failed" | "untested" }) {
  const links = acceptance.links.filter((link) => link.verdict === verdict);
  if (links.length === 0) return null;
  const title = verdict === "failed" ? "Failed links" : "Untested links";
  return (
    <>
      <h3>{title}</h3>
      <Table
        label={title}
        rows={links}
        columns={[
          { title: "Link", words: true, cell: ({ a, b }) => `${a} – ${b}` },
          {
            title: "Failed",
            words: true,
            hidden: verdict !== "failed",
            cell: ({ failures }) =>
              failures.map(({ criterion, detail, evidence }) => (
                <div key={criterion}>
                  <strong>{criterion}:</strong> {detail} <code class="quiet">{evidence.join(", ")}</code>
                </div>
              )),
          },
          {
            title: "Not checked",
            words: true,
            hidden: links.every((link) => link.not_checked.length === 0),
            cell: (link) => link.not_checked.join(", "),
          },
        ]}
      />
      <Cut shown={links.length} total={acceptance[verdict]} whole="acceptance.csv" />
    </>
  );
}

function Inputs({ acceptance: { inputs, inputs_total } }: Props) {
  return (
    <>
      <h3>Inputs</h3>
      <Table
        label="Inputs"
        rows={inputs}
        columns={[
          { title: "File", words: true, cell: ({ path }) => path },
          { title: "Role", cell: ({ role }) => role },
          {
            title: "SHA-256",
            words: true,
            cell: ({ sha256 }) => (sha256 ? <code>{sha256}</code> : "none: not a plain file"),
          },
        ]}
      />
      <Cut shown={inputs.length} total={inputs_total} whole="inputs.sha256" />
    </>
  );
}

/** It repeats the verdict and the digests, so that a sheet with nothing else on it still says what is signed. */
function Signatures({ name, acceptance }: Props & { name: string }) {
  return (
    <div class="signing">
      <h3>Signatures</h3>
      <p>
        Signed for {name}, {acceptance.scope}, with the verdict <strong>{acceptance.verdict}</strong>. Two
        files belong to this report, by their SHA-256:
      </p>
      <p>
        acceptance.csv, with every link and criterion: <code>{acceptance.table_sha256}</code>
        <br />
        inputs.sha256, with every input: <code>{acceptance.inputs_sha256}</code>
      </p>
      {["For the supplier", "For the customer"].map((party) => (
        <div key={party} class="signature">
          <span>{party}: name</span>
          <span>Date</span>
          <span>Signature</span>
        </div>
      ))}
    </div>
  );
}

export function AcceptanceReport({ name, acceptance }: Props & { name: string }) {
  return (
    <>
      <p>
        <strong>Scope:</strong> {name}, {acceptance.scope}. A link passes only if the files show that it meets
        every threshold. One that fails none but lacks evidence is untested.
      </p>
      <AcceptanceVerdict acceptance={acceptance} />
      <Criteria acceptance={acceptance} />
      <Links acceptance={acceptance} verdict="failed" />
      <Links acceptance={acceptance} verdict="untested" />
      <Inputs acceptance={acceptance} />
      <Signatures name={name} acceptance={acceptance} />
    </>
  );
}
