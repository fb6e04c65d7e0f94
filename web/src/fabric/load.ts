// The steps of the load scale. Their colours are in styles/fabric.css.

export const loadSteps = [
  { from: 0, label: "idle" },
  { from: Number.MIN_VALUE, label: "under 25%" },
  { from: 0.25, label: "25–50%" },
  { from: 0.5, label: "50–75%" },
  { from: 0.75, label: "75–90%" },
  { from: 0.9, label: "90% and over" },
] as const;

export function loadClass(load: number | null): string {
  return load === null ? "load-unknown" : `load-${loadSteps.filter(({ from }) => load >= from).length - 1}`;
}
