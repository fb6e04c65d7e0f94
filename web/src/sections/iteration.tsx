import { IterationChart } from "../iteration/chart";
import type { Section } from "./section";

export const iteration: Section = {
  id: "iteration",
  title: "Iteration timeline",
  applies: ({ iterations = [] }) => iterations.length > 0,
  Body: ({ report: { iterations = [] } }) => (
    <>
      <p class="quiet">Thick bars are computation, and the thin bars under them communication.</p>
      <div class="stack">
        {iterations.map((drawn) => (
          <IterationChart key={drawn.job} iteration={drawn} />
        ))}
      </div>
    </>
  ),
};
