import { EachFabric } from "../components/each-fabric";
import { seesQueues } from "../engine";
import { Drawing } from "../fabric/drawing";
import type { Section } from "./section";

export const fabric: Section = {
  id: "fabric",
  title: "Fabric",
  Body({ report }) {
    const folded = report.fabrics.some(({ tiers }) =>
      tiers.some(({ nodes }) => nodes.some(({ members }) => members > 1)),
    );
    return (
      <>
        <p class="quiet">
          A line stands for all the cables between two boxes.
          {folded && " In a large tier, a box stands for several devices."}
          {report.simulation && " Colour shows the load of the busiest cable, averaged over the run."}
        </p>
        <EachFabric report={report}>
          {(view) => <Drawing fabric={view} queues={seesQueues(report)} />}
        </EachFabric>
      </>
    );
  },
};
