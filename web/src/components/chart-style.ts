import type uPlot from "uplot";

// A canvas is not redrawn for another colour scheme or for print, so these suit light and dark alike.
// The hues stay apart under red-green colour blindness; dashes tell the lines apart once they repeat.
export const hues = ["#2b83cc", "#d98a00", "#00a07a", "#cc6fa8", "#d2501e", "#858c96"];
export const dashes = [[], [10, 5], [3, 4]];

/** Pixels for one label of the horizontal axis. */
export const labelRoom = 80;

export const axis: uPlot.Axis = {
  stroke: "#78808c",
  font: "12px system-ui, sans-serif",
  grid: { stroke: "#78808c30", width: 1 },
  ticks: { show: false },
};
