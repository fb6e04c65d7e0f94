import type { Job, Report } from "./data";

export type NamedJob = Job & { name: string };

export const jobsOf = ({ simulation }: Report): NamedJob[] =>
  Object.entries(simulation?.jobs ?? {}).map(([name, job]) => ({ ...job, name }));
