import type { FunctionComponent } from "preact";
import { Advise } from "./advise";
import { Audit } from "./audit";
import { Compare } from "./compare";
import { Migrate } from "./migrate";
import { Neighbours } from "./neighbours";
import type { StudyProps } from "./study";
import { TunePage } from "./tune";
import { Verify } from "./verify";

/** By the `kind` that the program gives to `report::study_page`. */
export const studies: Record<string, FunctionComponent<StudyProps<never>>> = {
  compare: Compare,
  tune: TunePage,
  advise: Advise,
  audit: Audit,
  migrate: Migrate,
  verify: Verify,
  neighbours: Neighbours,
};
