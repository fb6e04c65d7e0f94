import type { Activity } from "../activities";

export function ActivityLabel({ activity: { name, colour } }: { activity: Activity }) {
  return (
    <span class="activity">
      <i style={{ background: colour }} />
      {name}
    </span>
  );
}
