// Report data, reshaped for charts.
import type { Completion, Timeline } from "./data";

export interface Curves {
  logarithmic: boolean;
  fct_us: number[];
  jobs: { name: string; shares: number[] }[];
}

/** The ratio of slowest to fastest from which the time axis is logarithmic. */
const wideRange = 30;

/** The share that had completed by each of the rising `times`. */
function sharesAt(times: number[], points: Completion["points"]): number[] {
  let next = 0;
  let share = 0;
  return times.map((time) => {
    for (let point = points[next]; point && point[0] <= time; point = points[++next]) share = point[1];
    return share;
  });
}

/** Every job's distribution on one time axis, with a margin that shows the first and last steps. */
export function completionCurves(completion: Completion[]): Curves | null {
  const jobs = completion.filter(({ points }) => points.length > 0);
  const times = [...new Set(jobs.flatMap(({ points }) => points.map(([time]) => time)))];
  times.sort((a, b) => a - b);
  const [first, last] = [times[0], times.at(-1)];
  if (first === undefined || last === undefined) return null;

  const logarithmic = first > 0 && last / first >= wideRange;
  const margin = Math.max((last - first) * 0.05, last * 0.02) || 1;
  const [start, end] = logarithmic ? [first / 1.3, last * 1.3] : [Math.max(0, first - margin), last + margin];
  const fct_us = [...new Set([start, ...times, end])];
  return {
    logarithmic,
    fct_us,
    jobs: jobs.map(({ job, points }) => ({ name: job, shares: sharesAt(fct_us, points) })),
  };
}

/** The edges of a timeline's bins, and a value at each: the last repeats, which gives its bin a width. */
export function binned({ start_us, step_us }: Timeline, bins: number[]) {
  const values = [...bins, ...bins.slice(-1)];
  return { time_us: values.map((_, bin) => start_us + bin * step_us), values };
}

/** Round values between two positive ones, for a logarithmic axis with room for `most` labels. */
export function logTicks(low: number, high: number, most: number): number[] {
  const ticks = (multiples: number[]) => {
    const found: number[] = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
      found.push(...multiples.map((multiple) => Number(`${multiple}e${power}`)));
    }
    return found.filter((tick) => tick >= low && tick <= high);
  };
  const fine = ticks([1, 2, 5]);
  if (fine.length <= most) return fine;
  const decades = ticks([1]);
  const stride = Math.ceil(decades.length / most);
  return decades.filter((_, index) => index % stride === 0);
}
