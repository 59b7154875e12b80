// What every bundle runs first. The server has no timers, and its globals are the match's already.

import { matchGlobals } from "../rules/globals.js";

export const endLoad =
  typeof setTimeout === "function" ? matchGlobals().beginLoad() : () => undefined;
