import { Code } from "@connectrpc/connect";
import { ScoresheetError } from "./errors.js";

/** A token, or a function that gets one: at the first call, and whenever the server refuses it. */
export type TokenSource = string | (() => string | Promise<string>);

/** The current token. Calls that find it expired together share one renewal. */
export class Tokens {
  #token: string | undefined;
  #renewal: Promise<string> | undefined;
  #everRenewed = false;

  constructor(
    private readonly source: TokenSource,
    private readonly timeoutMs: number,
  ) {}

  /** After a timeout the source is asked again, though a token that comes late is still taken. */
  async get(signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    if (this.#token !== undefined) return this.#token;
    const renewal = (this.#renewal ??= this.#renew());
    const forget = () => {
      if (this.#renewal === renewal) this.#renewal = undefined;
    };
    return new Promise((resolve, reject) => {
      const giveUp = () => {
        release();
        if (!signal.aborted) forget();
        const message = `no token: its function did not answer in ${this.timeoutMs} ms`;
        reject(new ScoresheetError(message, Code.DeadlineExceeded));
      };
      const timer = setTimeout(giveUp, this.timeoutMs);
      const release = () => {
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
      };
      signal.addEventListener("abort", giveUp);
      renewal.finally(forget).finally(release).then(resolve, reject);
    });
  }

  /** False if no other token can be had. */
  discard(token: string | undefined): boolean {
    if (this.#token === token) this.#token = undefined;
    return typeof this.source === "function";
  }

  async #renew(): Promise<string> {
    let token: string;
    try {
      const given: unknown = typeof this.source === "function" ? await this.source() : this.source;
      if (typeof given !== "string")
        throw new TypeError(`a token is a string, not ${typeof given}`);
      token = given.trim();
    } catch (cause) {
      if (cause instanceof ScoresheetError) throw cause;
      // A function that has worked before is taken to have an outage of its own.
      const code = this.#everRenewed ? Code.Unavailable : Code.Unauthenticated;
      throw new ScoresheetError(`no token: ${String(cause)}`, code, undefined, { cause });
    }
    if (/[^!-~]/.test(token)) {
      const message = "the token holds a space, a line break or a character that is not ASCII";
      throw new ScoresheetError(message, Code.Unauthenticated);
    }
    this.#everRenewed = true;
    return (this.#token = token);
  }
}
