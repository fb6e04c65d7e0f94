import type { Report } from "./data";

/** Whether queues, pauses, marks and drops were simulated. Where they were not, a zero says nothing. */
export const seesQueues = ({ simulation }: Report) => simulation !== null && simulation.engine !== "flow";
