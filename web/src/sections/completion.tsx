import { StepChart } from "../components/step-chart";
import { percent } from "../format";
import { completionCurves } from "../series";
import type { Section } from "./section";

export const completion: Section = {
  id: "completion",
  title: "Completion times",
  applies: ({ simulation }) => simulation !== null,
  Body({ report }) {
    const curves = completionCurves(report.completion);
    if (!curves) return <p class="quiet">No flow completed.</p>;
    return (
      <StepChart
        label={`Share of flows completed within a time${curves.logarithmic ? " (logarithmic)" : ""}`}
        time_us={curves.fct_us}
        lines={curves.jobs.map(({ name, shares }) => ({ name, values: shares }))}
        format={percent}
        logarithmic={curves.logarithmic}
        top={1.02}
        height={300}
      />
    );
  },
};
