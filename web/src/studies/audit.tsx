import { Cut, some } from "../components/cut";
import { Table } from "../components/table";
import { absent, count, counted, duration, finePercent } from "../format";
import { AcceptanceReport, AcceptanceVerdict } from "./audit-acceptance";
import { Runs } from "./audit-chart";
import type { AuditFinding, AuditResult, Check, Spot } from "./audit-data";
import { Study, type StudyProps } from "./study";

type Props = { result: AuditResult };

function costOf({ cost, unpriced }: AuditFinding): string {
  if (!cost) return unpriced ? `Not priced: ${unpriced}.` : "";
  const how = `simulated, ${cost.engine} engine${cost.shared_with ? ", from an alike finding" : ""}`;
  if (cost.time_us === null || cost.slowdown_percent === null)
    return `Job ${cost.job} cannot finish (${how}).`;
  if (cost.slowdown_percent < 0.05) return `It slows no job (${how}).`;
  const times = `${duration(cost.time_us)}, not ${duration(cost.planned_time_us)}`;
  return `Job ${cost.job} takes ${finePercent(cost.slowdown_percent / 100)} longer: ${times} (${how}).`;
}

function Verdict({ result: { errors, warnings, checks, work_total, acceptance } }: Props) {
  const checked = checks.some((check) => check.checked > 0);
  const gaps = checks.some((check) => check.not_checked > 0);
  const clean = checked ? "No errors or warnings in what was checked." : "Nothing could be checked.";
  const tone = errors > 0 ? "failed" : warnings > 0 || gaps || !checked ? "incomplete" : "passed";
  return (
    <>
      <p class={`outcome ${tone}`}>
        <strong>
          {errors + warnings > 0 ? `${counted(errors, "error")} and ${counted(warnings, "warning")}.` : clean}
        </strong>
        {work_total > 0 && ` The work list has ${counted(work_total, "step")}.`}
        {gaps && " Not everything could be checked."}
      </p>
      {acceptance && <AcceptanceVerdict acceptance={acceptance} />}
    </>
  );
}

function Item({ finding }: { finding: AuditFinding }) {
  const lines = [
    ["Cost", costOf(finding)],
    ["What to do", finding.remedy],
  ].filter(([, text]) => text);
  return (
    <li class={`panel finding ${finding.severity}`}>
      <div>
        <span class="severity">{finding.severity}</span> <code class="quiet">{finding.key}</code>
      </div>
      <p>{finding.message}</p>
      {lines.map(([lead, text]) => (
        <p key={lead}>
          <strong>{lead}:</strong> {text}
        </p>
      ))}
      {finding.where.length > 0 && <div class="quiet">Where: {some(finding.where, finding.where_total)}</div>}
      {finding.evidence.length > 0 && (
        <div class="quiet">Evidence: {some(finding.evidence, finding.evidence_total)}</div>
      )}
    </li>
  );
}

function Findings({ result: { findings, findings_total } }: Props) {
  return (
    <>
      {findings.some(({ cost }) => cost) && (
        <p class="quiet">Within each severity, the dearest come first.</p>
      )}
      <ul class="stack">
        {findings.map((finding) => (
          <Item key={finding.key} finding={finding} />
        ))}
      </ul>
      <Cut shown={findings.length} total={findings_total} whole="findings.csv" />
    </>
  );
}

function place(spot: Spot | null) {
  if (!spot) return absent;
  return (
    <>
      {spot.device}
      {spot.port && ` port ${spot.port}`}
      {spot.rack && <span class="quiet">{` ${spot.rack}${spot.unit ? ` U${spot.unit}` : ""}`}</span>}
    </>
  );
}

function Work({ result: { work, work_total } }: Props) {
  return (
    <>
      <p class="quiet">
        Work from the top, and no plug goes into a full port. A move leaves the far end where it is.
      </p>
      <Table
        label="Work list"
        rows={work.map((step, index) => ({ ...step, number: index + 1 }))}
        columns={[
          { title: "Step", cell: ({ number }) => count(number) },
          { title: "Action", cell: ({ action }) => action },
          { title: "From", words: true, cell: ({ from }) => place(from) },
          { title: "To", words: true, cell: ({ to }) => place(to) },
          { title: "Far end", words: true, cell: ({ far }) => place(far) },
          { title: "Done", cell: () => <span class="tick" /> },
        ]}
      />
      <Cut shown={work.length} total={work_total} whole="work.csv" />
    </>
  );
}

function Checks({ checks }: { checks: Check[] }) {
  return (
    <Table
      label="Checks"
      rows={checks}
      columns={[
        { title: "What", words: true, cell: ({ what }) => what },
        { title: "Checked", cell: ({ checked }) => count(checked) },
        { title: "Not checked", cell: ({ not_checked }) => count(not_checked) },
        {
          title: "Why not",
          words: true,
          hidden: checks.every(({ why }) => !why),
          cell: ({ why, where, where_total }) => (
            <>
              {why} <span class="quiet">{why && some(where, where_total)}</span>
            </>
          ),
        },
      ]}
    />
  );
}

export function Audit({ name, result }: StudyProps<AuditResult>) {
  const { findings, work, checks, nccl, acceptance, accepted } = result;
  const facts = ["Audit of the files from a real cluster"];
  if (accepted > 0) facts.push(`${counted(accepted, "accepted finding")} not shown`);
  return (
    <Study
      name={name}
      facts={facts}
      parts={[
        {
          id: "findings",
          title: "Findings",
          body: <Findings result={result} />,
          hidden: findings.length === 0,
        },
        { id: "work", title: "Work list", body: <Work result={result} />, hidden: work.length === 0 },
        {
          id: "checks",
          title: "What was checked",
          body: <Checks checks={checks} />,
          hidden: checks.length === 0,
        },
        {
          id: "nccl",
          title: "nccl-tests",
          body: nccl && <Runs runs={nccl.runs} total={nccl.runs_total} />,
          hidden: !nccl?.runs.length,
        },
        {
          id: "acceptance",
          title: "Acceptance report",
          body: acceptance && <AcceptanceReport name={name} acceptance={acceptance} />,
          hidden: !acceptance,
        },
      ]}
    >
      <Verdict result={result} />
    </Study>
  );
}
