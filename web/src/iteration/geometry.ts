// Where spans lie: across in microseconds, and down in lanes from the top.
import type { Span } from "../data";

export type Window = [from_us: number, to_us: number];

/** The share of a lane's height below which its communication is drawn. */
const divide = 0.7;

export const band = ({ lane, communication }: Span): [top: number, bottom: number] =>
  communication ? [lane + divide + 0.02, lane + 0.92] : [lane + 0.08, lane + divide - 0.02];

/** Long spans come first, so that they do not cover the short ones that overlap them. */
export const inDrawingOrder = (spans: Span[]) =>
  [...spans].sort((a, b) => b.end_us - b.start_us - (a.end_us - a.start_us));

/** The span drawn last at a point, or else the nearest that is within `reach_us` of it. */
export function spanAt(spans: Span[], time_us: number, down: number, reach_us: number): Span | undefined {
  const lane = Math.floor(down);
  const communication = down - lane > divide;
  let found: Span | undefined;
  let least = reach_us;
  for (const span of spans) {
    if (span.lane !== lane || span.communication !== communication) continue;
    const distance = Math.max(span.start_us - time_us, time_us - span.end_us, 0);
    if (distance <= least) [found, least] = [span, distance];
  }
  return found;
}

/** A window scaled about its middle, then moved by a share of its width. It stays within 0 and `end_us`. */
export function moved([from, to]: Window, scale: number, shift: number, end_us: number): Window {
  const width = Math.min(Math.max((to - from) * scale, end_us * 1e-9), end_us);
  const start = Math.min(Math.max((from + to - width) / 2 + shift * width, 0), end_us - width);
  return [start, start + width];
}
