import type { FunctionComponent } from "preact";
import type { Report } from "../data";

export interface Section {
  /** The anchor in the page. */
  id: string;
  title: string;
  /** Whether the report has anything for this section. By default it has. */
  applies?: (report: Report) => boolean;
  Body: FunctionComponent<{ report: Report }>;
}
