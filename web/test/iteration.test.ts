import assert from "node:assert/strict";
import { test } from "node:test";
import { inDrawingOrder, moved, spanAt } from "../src/iteration/geometry";

const span = (start_us: number, end_us: number, communication = false) => ({
  lane: 1,
  start_us,
  end_us,
  activity: "compute",
  communication,
});

test("the pointer finds the shortest span under it, or a near one", () => {
  const [short, long, thin] = [span(4, 5), span(0, 10), span(0, 10, true)];
  const spans = inDrawingOrder([short, long, thin]);
  assert.equal(spanAt(spans, 4.5, 1.4, 1), short);
  assert.equal(spanAt(spans, 10.5, 1.4, 1), long);
  assert.equal(spanAt(spans, 4.5, 1.8, 1), thin);
  assert.equal(spanAt(spans, 12, 1.4, 1), undefined);
  assert.equal(spanAt(spans, 4.5, 0.4, 1), undefined);
});

test("a window stays within the iteration", () => {
  assert.deepEqual(moved([0, 100], 0.5, 0, 100), [25, 75]);
  assert.deepEqual(moved([40, 90], 1, 0.5, 100), [50, 100]);
  assert.deepEqual(moved([10, 90], 2, 0, 100), [0, 100]);
});
