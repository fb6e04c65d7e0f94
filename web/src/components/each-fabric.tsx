import type { ComponentChildren } from "preact";
import type { FabricView, Report } from "../data";

interface Props {
  report: Report;
  children: (fabric: FabricView) => ComponentChildren;
}

/** Repeats its content for each fabric, under the fabric's name when there are several. */
export function EachFabric({ report: { fabrics }, children }: Props) {
  return (
    <>
      {fabrics.map((fabric) => (
        <div key={fabric.name}>
          {fabrics.length > 1 && <h3>{fabric.name}</h3>}
          {children(fabric)}
        </div>
      ))}
    </>
  );
}
