// What a job's time is spent on. Computation is cool, waiting grey and communication warm.

export interface Activity {
  name: string;
  colour: string;
  communication: boolean;
}

const known = new Map<string, Activity>([
  ["compute", { name: "Computation", colour: "#2b83cc", communication: false }],
  ["forward", { name: "Forward pass", colour: "#62b0ea", communication: false }],
  ["backward", { name: "Backward pass", colour: "#2f62b5", communication: false }],
  ["optimizer", { name: "Optimizer step", colour: "#00a07a", communication: false }],
  ["bubble", { name: "Waiting for other stages (bubble)", colour: "#858c96", communication: false }],
  ["idle", { name: "Waiting for work", colour: "#b9bfc8", communication: false }],
  ["tensor_parallel", { name: "Tensor-parallel traffic", colour: "#e6b422", communication: true }],
  ["context_parallel", { name: "Context-parallel traffic", colour: "#9a6a3a", communication: true }],
  ["expert_parallel", { name: "Expert all-to-all", colour: "#9b5fc9", communication: true }],
  ["pipeline_parallel", { name: "Sends between stages", colour: "#e07bb0", communication: true }],
  ["data_parallel", { name: "Data-parallel traffic", colour: "#d2501e", communication: true }],
  ["kv_transfer", { name: "KV-cache transfer", colour: "#c2375c", communication: true }],
  ["storage", { name: "Storage traffic", colour: "#8f9a27", communication: true }],
  ["communication", { name: "Communication", colour: "#d98a00", communication: true }],
]);

export const activityOf = (key: string): Activity =>
  known.get(key) ?? { name: key, colour: "#858c96", communication: false };

/** Each key once, in the order above. */
export function inOrder(keys: string[]): string[] {
  const present = new Set(keys);
  return [...new Set([...known.keys(), ...present])].filter((key) => present.has(key));
}
