// Calls that outlive an outage and an expired token.

import type {
  DescMessage,
  DescMethodStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { abortable } from "./abortable.js";
import { checked } from "./arguments.js";
import { Backoff } from "./backoff.js";
import { ScoresheetError } from "./errors.js";
import { Tokens, type TokenSource } from "./tokens.js";

/** Three of the server's heartbeats, at their default interval. */
const SILENCE_MS = 65_000;
const TIMEOUT_MS = 10_000;

export interface ConnectionOptions {
  /** The server's HTTP address, such as `https://scores.example.com`. */
  url: string;
  token?: TokenSource;
  /** Lets the token go to another machine without TLS. */
  plaintext?: boolean;
  /** The timeout of one attempt at a unary call, or at getting a token: 10 s by default. */
  timeoutMs?: number;
  /** How long a call is retried: 60 s by default. Moves and open streams never give up. */
  patienceMs?: number;
  /** Called with the failure when an outage begins, and with nothing when it ends. */
  onOutage?: (failure?: ScoresheetError) => void;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** In place of the client's. Zero never retries. */
  patienceMs?: number;
  /** Called after each attempt whose outcome is unknown. */
  onLost?: () => void;
}

const isLoopback = ({ hostname }: URL) =>
  /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname);

function checkedUrl({ url, token, plaintext }: ConnectionOptions): string {
  const page = typeof location === "undefined" ? undefined : location.href;
  if (!/^https?:\/\//i.test(url) && !(page && url.startsWith("/"))) {
    throw new TypeError(`${JSON.stringify(url)} is not a URL, such as http://127.0.0.1:7421`);
  }
  const parsed = new URL(url, page);
  if (token && parsed.protocol === "http:" && !plaintext && !isLoopback(parsed)) {
    throw new TypeError(`the token would reach ${url} unencrypted: use https, or set plaintext`);
  }
  return parsed.href;
}

/** Node tells when it could not connect. A browser does not. */
function neverConnected(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(neverConnected);
  if (!(error instanceof Error)) return false;
  const { code, syscall, cause } = error as NodeJS.ErrnoException;
  const connecting = syscall === "connect" || syscall === "getaddrinfo";
  return connecting || code === "UND_ERR_CONNECT_TIMEOUT" || neverConnected(cause);
}

async function* once<T>(value: T): AsyncGenerator<T> {
  yield await Promise.resolve(value);
}

export class Connection {
  readonly url: string;
  readonly #transport: Transport;
  readonly #tokens: Tokens;
  readonly #open = new Set<AbortController>();
  #closed = false;
  #inOutage = false;

  constructor(private readonly options: ConnectionOptions) {
    this.url = checkedUrl(options);
    this.#transport = createConnectTransport({
      baseUrl: this.url,
      useBinaryFormat: true, // Printing JSON would cost the server a tenth of a move.
      fetch: abortable((url, init) => (options.fetch ?? fetch)(url, init)),
    });
    this.#tokens = new Tokens(options.token ?? "", options.timeoutMs ?? TIMEOUT_MS);
  }

  close(): void {
    this.#closed = true;
    for (const controller of this.#open) controller.abort();
  }

  /** Makes a unary call, which must be safe to repeat unless `patienceMs` is 0. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    { timeoutMs = this.options.timeoutMs ?? TIMEOUT_MS, ...options }: CallOptions = {},
  ): Promise<MessageShape<O>> {
    const input = checked(method.input, request);
    const transport = this.#transport;
    const replies = this.#attempts(options, async function* (headers, { signal }) {
      yield (await transport.unary(method, signal, timeoutMs, headers, input)).message;
    });
    for await (const reply of replies) return reply;
    throw new ScoresheetError("the call had no reply", Code.Internal);
  }

  /**
   * Streams the replies to one request. After a drop it sends what `request` then returns. Once
   * the server has answered, it waits out an outage of any length, unless `patienceMs` is given.
   */
  stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodStreaming<I, O>,
    request: () => MessageInitShape<I>,
    options: CallOptions = {},
  ): AsyncGenerator<MessageShape<O>, void> {
    checked(method.input, request());
    const transport = this.#transport;
    // fetch cannot stream requests, but a two-way call with one is a server stream on the wire.
    const oneWay = { ...method, methodKind: "server_streaming" } as const;
    return this.#attempts(options, async function* (headers, controller) {
      headers.set("Scoresheet-Heartbeat", "true");
      const silence = new ScoresheetError("the stream fell silent", Code.DeadlineExceeded);
      const watch = () => setTimeout(() => controller.abort(silence), SILENCE_MS);
      let watchdog = watch();
      try {
        const input = once(request());
        const { message } = await transport.stream(oneWay, controller.signal, 0, headers, input);
        for await (const page of message) {
          clearTimeout(watchdog);
          yield page;
          watchdog = watch();
        }
      } catch (error) {
        throw controller.signal.reason === silence ? silence : error;
      } finally {
        clearTimeout(watchdog);
      }
    });
  }

  async *#attempts<T>(
    { signal, patienceMs, onLost }: CallOptions,
    attempt: (headers: Headers, controller: AbortController) => AsyncIterable<T>,
  ): AsyncGenerator<T, void> {
    let backoff = new Backoff(patienceMs ?? this.options.patienceMs ?? 60_000);
    let renewed = false;
    const call = this.#link(signal);
    try {
      for (;;) {
        const current = this.#link(call.signal);
        let token: string | undefined;
        try {
          token = await this.#tokens.get(call.signal);
          const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
          for await (const reply of attempt(headers, current)) {
            this.#setOutage(undefined);
            backoff = new Backoff(patienceMs ?? Infinity);
            renewed = patienceMs === 0; // Such a stream must not begin again, even with a new token.
            yield reply;
            call.signal.throwIfAborted();
          }
          return;
        } catch (error) {
          if (call.signal.aborted) throw new ScoresheetError("it was cancelled", Code.Canceled);
          const failure = ScoresheetError.from(error);
          const expired = failure.reason === "TOKEN_EXPIRED";
          const renewable =
            (expired || failure.reason === "BAD_TOKEN") && this.#tokens.discard(token);
          if (renewable && !renewed) {
            renewed = true;
          } else if (failure.transient || (renewable && expired)) {
            const sent = token !== undefined && !neverConnected(failure);
            if (sent && failure.transient && failure.reason !== "OVERLOADED") onLost?.();
            if (backoff.patienceMs > 0) this.#setOutage(failure);
            await backoff.wait(failure, call.signal);
          } else {
            if (failure.reason) this.#setOutage(undefined);
            throw failure;
          }
        } finally {
          current.abort();
        }
      }
    } finally {
      call.abort();
    }
  }

  /** A controller that `close` and `signal` also abort. Abort it to release it. */
  #link(signal: AbortSignal | undefined): AbortController {
    const controller = new AbortController();
    const abort = () => controller.abort();
    this.#open.add(controller);
    signal?.addEventListener("abort", abort);
    controller.signal.addEventListener("abort", () => {
      this.#open.delete(controller);
      signal?.removeEventListener("abort", abort);
    });
    if (this.#closed || signal?.aborted) abort();
    return controller;
  }

  #setOutage(failure: ScoresheetError | undefined): void {
    if (this.#inOutage === Boolean(failure)) return;
    this.#inOutage = Boolean(failure);
    queueMicrotask(() => {
      if (this.options.onOutage) this.options.onOutage(failure);
      else if (failure)
        console.warn(
          `Scoresheet at ${this.url} is unavailable, and will be retried: ${failure.message}`,
        );
    });
  }
}
