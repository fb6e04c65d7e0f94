import assert from "node:assert/strict";
import { test } from "node:test";
import { binned, completionCurves, logTicks } from "../src/series";
import { timeline } from "./sample";

test("jobs share one time axis, and each holds its share until its next point", () => {
  const curves = completionCurves([
    {
      job: "a",
      points: [
        [10, 0.25],
        [10, 0.5],
        [30, 1],
      ],
    },
    { job: "idle", points: [] },
    { job: "b", points: [[20, 1]] },
  ]);
  assert.deepEqual(curves, {
    logarithmic: false,
    fct_us: [9, 10, 20, 30, 31],
    jobs: [
      { name: "a", shares: [0, 0.5, 0.5, 1, 1] },
      { name: "b", shares: [0, 0, 1, 1, 1] },
    ],
  });
});

test("one point makes a step, and none makes no chart", () => {
  assert.deepEqual(completionCurves([{ job: "a", points: [[100, 1]] }])?.fct_us, [98, 100, 102]);
  assert.deepEqual(completionCurves([{ job: "a", points: [[0, 1]] }])?.fct_us, [0, 1]);
  assert.equal(completionCurves([{ job: "a", points: [] }]), null);
});

test("a wide range is logarithmic unless it starts at zero", () => {
  const from = (first: number) =>
    completionCurves([
      {
        job: "a",
        points: [
          [first, 0.5],
          [1000, 1],
        ],
      },
    ]);
  assert.deepEqual(
    [0, 1, 500].map((first) => from(first)?.logarithmic),
    [false, true, false],
  );
});

test("logarithmic ticks thin out to fit", () => {
  assert.deepEqual(logTicks(0.8, 60, 8), [1, 2, 5, 10, 20, 50]);
  assert.deepEqual(logTicks(0.8, 60, 3), [1, 10]);
  assert.deepEqual(logTicks(1, 2e6, 4), [1, 100, 1e4, 1e6]);
});

test("the last bin of a timeline has an end", () => {
  const bins = binned({ ...timeline, start_us: 5, step_us: 10 }, [3, 4]);
  assert.deepEqual(bins, { time_us: [5, 15, 25], values: [3, 4, 4] });
});
