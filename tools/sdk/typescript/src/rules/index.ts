export type * from "./types.js";
export { loadRules, versionOf } from "./load.js";
export { predict, type Moment } from "./predict.js";
export { Run, type Outcome, type Terms } from "./run.js";
export { Refusal } from "./turn.js";
