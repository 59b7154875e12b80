import type { ScoresheetError } from "./errors.js";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** Ends early if `signal` is aborted. */
function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}

/** Exponential, with jitter, so that clients which lost a server together come back apart. */
export class Backoff {
  #deadline: number | undefined;
  #rangeMs = FIRST_PAUSE_MS;

  constructor(readonly patienceMs: number) {}

  /** Waits for the next attempt, or throws `failure` if the outage has lasted too long. */
  async wait(failure: ScoresheetError, signal: AbortSignal): Promise<void> {
    this.#deadline ??= performance.now() + this.patienceMs;
    const leftMs = this.#deadline - performance.now();
    if (leftMs <= 0) throw failure;
    await pause(Math.min(leftMs, (this.#rangeMs * (1 + Math.random())) / 2), signal);
    this.#rangeMs = Math.min(2 * this.#rangeMs, LONGEST_PAUSE_MS);
  }
}
