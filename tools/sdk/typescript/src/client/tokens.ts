import { Code } from "@connectrpc/connect";
import { ScoresheetError } from "./errors.js";

/** A token, or a function that gets one: at the first call, and whenever the server refuses it. */
export type TokenSource = string | (() => string | Promise<string>);

/** The current token. Calls that find it expired together share one renewal. */
export class Tokens {
  #token: string | undefined;
  #renewal: Promise<string> | undefined;
  #everRenewed = false;

  constructor(private readonly source: TokenSource) {}

  async get(): Promise<string> {
    if (this.#token !== undefined) return this.#token;
    this.#renewal ??= this.#renew().finally(() => (this.#renewal = undefined));
    return this.#renewal;
  }

  /** False if no other token can be had. */
  discard(token: string): boolean {
    if (this.#token === token) this.#token = undefined;
    return typeof this.source === "function";
  }

  async #renew(): Promise<string> {
    let token: string;
    try {
      token = (typeof this.source === "string" ? this.source : await this.source()).trim();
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
