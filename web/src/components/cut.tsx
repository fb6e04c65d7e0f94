import { count } from "../format";

/** "a, b and 5 more" */
export const some = (items: string[], total: number) =>
  items.join(", ") + (total > items.length ? ` and ${count(total - items.length)} more` : "");

/** Says that a list was cut short, if it was, and which file holds it whole. */
export function Cut({ shown, total, whole }: { shown: number; total: number; whole: string }) {
  if (shown >= total) return null;
  return (
    <p class="quiet">
      {count(shown)} of {count(total)} are shown. All are in <code>{whole}</code>.
    </p>
  );
}
