import { type Fact, Facts } from "../components/facts";
import { type Column, Table } from "../components/table";
import type { FabricPlan, Part } from "../data";
import { absent, count, counted, decimal, optional, price, rate } from "../format";
import type { Section } from "./section";

function facts(fabric: FabricPlan): Fact[] {
  const { switches_by_tier: tiers, max_endpoints: most } = fabric;
  return [
    ["Topology", `${fabric.kind} (${fabric.transport})`],
    ["Switch model", fabric.switch_model || absent],
    [
      "Switches",
      count(fabric.switches) + (tiers.length > 1 ? ` (${tiers.map(count).join(" + ")} by tier)` : ""),
    ],
    ["Endpoints", count(fabric.endpoints) + (most === null ? "" : ` of at most ${count(most)}`)],
    ["Links", `${count(fabric.links)} (${count(fabric.switch_links)} between switches)`],
    ["Diameter", `${counted(fabric.diameter, "hop")} between switches`],
    ["Oversubscription", optional(fabric.oversubscription, (ratio) => `${decimal(ratio)}:1`)],
    ["Bisection, one way", `${rate(fabric.bisection_gbps)} (${fabric.bisection_method})`],
  ];
}

const cost = (part: Part) => (part.unit_price === null ? null : part.unit_price * part.count);

function Parts({ bom }: { bom: Part[] }) {
  const unpriced = bom.filter((part) => part.unit_price === null).length;
  const hidden = unpriced === bom.length;
  const total = bom.reduce((sum, part) => sum + (cost(part) ?? 0), 0);
  const columns: Column<Part>[] = [
    { title: "Part", words: true, cell: (part) => part.item },
    { title: "Count", cell: (part) => count(part.count) },
    { title: "Unit price", hidden, cell: (part) => optional(part.unit_price, price) },
    { title: "Cost", hidden, cell: (part) => optional(cost(part), price) },
  ];
  return (
    <>
      <h3>Parts</h3>
      <Table label="Parts" columns={columns} rows={bom} />
      {!hidden && (
        <p>
          Total cost: <strong>{price(total)}</strong>
          {unpriced > 0 && `, leaving out ${counted(unpriced, "part")} with no price`}.
        </p>
      )}
    </>
  );
}

export const needs: Section = {
  id: "needs",
  title: "What the fabric needs",
  Body: ({ report: { plan } }) => (
    <>
      {Object.entries(plan.fabrics).map(([name, fabric]) => (
        <div key={name}>
          <h3>{name}</h3>
          <div class="panel">
            <Facts facts={facts(fabric)} />
          </div>
        </div>
      ))}
      {plan.bom.length > 0 && <Parts bom={plan.bom} />}
    </>
  ),
};
