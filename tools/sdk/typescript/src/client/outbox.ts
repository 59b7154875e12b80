// One sender's events in one match: numbered, kept, and sent in order until each is answered.

import {
  create,
  fromJson,
  type JsonValue,
  type MessageInitShape,
  toJson,
} from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { ErrorSchema, Reason } from "#proto/v1/error_pb";
import type { NewEventSchema } from "#proto/v1/event_pb";
import {
  type AppendRequest,
  AppendRequestSchema,
  LogService,
  type Receipt,
} from "#proto/v1/log_service_pb";
import { checked } from "./arguments.js";
import type { Connection } from "./connection.js";
import { present, ScoresheetError } from "./errors.js";

/** Where unsent events are kept, such as `localStorage`. */
export type OutboxStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

export type EventInit = MessageInitShape<typeof NewEventSchema>;

interface Entry {
  request: AppendRequest;
  /** An earlier attempt may have stored it. */
  maybeStored: boolean;
  resolve?: (receipt: Receipt) => void;
  reject?: (failure: ScoresheetError) => void;
}

const numberOf = (entry: Entry) => present(entry.request.events[0]).number;

export class Outbox {
  #queue: Entry[] = [];
  #next = 0;
  #sending: Promise<ScoresheetError | undefined> | undefined;
  readonly #key: string;

  constructor(
    private readonly connection: Connection,
    private readonly storage: OutboxStorage | undefined,
    private readonly match: string,
    sender: number | "referee",
    private readonly readNextNumber: () => Promise<number>,
  ) {
    this.#key = `scoresheet.outbox ${connection.url} ${match} ${sender}`;
  }

  get size(): number {
    return this.#queue.length;
  }

  /** Sends what an earlier page left. Returns the refusal, if the server no longer takes it. */
  async open(): Promise<ScoresheetError | undefined> {
    this.#next = await this.readNextNumber();
    this.#queue = this.#load();
    for (const entry of this.#queue) this.#next = Math.max(this.#next, numberOf(entry) + 1);
    const failure = await this.#send();
    if (failure && this.size > 0) throw failure;
    return failure;
  }

  add(event: EventInit, expectedEvents?: number): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      if (this.size > 0 && !this.#sending) {
        const message = "an earlier event is unanswered, and may be stored: call flush() first";
        throw new ScoresheetError(message, Code.FailedPrecondition);
      }
      // One that cannot be written must take no number.
      const events = [{ ...event, number: this.#next }];
      const request = checked(AppendRequestSchema, { match: this.match, events, expectedEvents });
      this.#next++;
      this.#queue.push({ request, maybeStored: false, resolve, reject });
      this.#save();
      void this.#send();
    });
  }

  async flush(): Promise<void> {
    const failure = await this.#send();
    if (failure) throw failure;
  }

  /** Skips the numbers that another tab or device has been seen to use. */
  skipTo(next = 0): void {
    if (this.size === 0) this.#next = Math.max(this.#next, next);
  }

  #send(): Promise<ScoresheetError | undefined> {
    if (this.size === 0) return Promise.resolve(undefined);
    return (this.#sending ??= this.#drain());
  }

  async #drain(): Promise<ScoresheetError | undefined> {
    try {
      for (let entry; (entry = this.#queue[0]); this.#save()) {
        const receipt = await this.#append(entry);
        this.#queue.shift();
        entry.resolve?.(receipt);
      }
      return undefined;
    } catch (error) {
      const failure = ScoresheetError.from(error);
      const unanswered = failure.code === Code.Unauthenticated || failure.code === Code.Canceled;
      if (unanswered) for (const entry of this.#queue) entry.reject?.(failure);
      else this.#dropAll(failure, await this.#numberAfter(failure));
      return failure;
    } finally {
      this.#sending = undefined;
    }
  }

  async #append(entry: Entry): Promise<Receipt> {
    const { receipt, duplicate } = await this.connection.call(
      LogService.method.append,
      entry.request,
      { patienceMs: Infinity, onLost: () => (entry.maybeStored = true) },
    );
    if (!duplicate || entry.maybeStored) return present(receipt);
    // The server took it for a retry of another writer's equal event, and stored nothing.
    const message = `another writer has used this sender's number ${numberOf(entry)}`;
    const detail = { code: Code.AlreadyExists, reason: Reason.NUMBER_CONFLICT, message };
    throw ScoresheetError.refusal(create(ErrorSchema, detail));
  }

  /** A refusal uses no number, but any other than the rules' may mean that the count is wrong. */
  async #numberAfter(refusal: ScoresheetError): Promise<number> {
    const unused = numberOf(present(this.#queue[0]));
    return refusal.reason === "ILLEGAL_EVENT" ? unused : this.readNextNumber().catch(() => unused);
  }

  /** Those behind a refused event were planned on a state that never came about. */
  #dropAll(refusal: ScoresheetError, next: number): void {
    const aborted = new ScoresheetError("an event before this one was refused", Code.Aborted);
    this.#queue.splice(0).forEach((entry, i) => entry.reject?.(i === 0 ? refusal : aborted));
    this.#next = next;
    this.#save();
  }

  #load(): Entry[] {
    try {
      const saved = JSON.parse(this.storage?.getItem(this.#key) ?? "[]") as JsonValue[];
      const requests = saved.map((request) => fromJson(AppendRequestSchema, request));
      return requests.map((request) => ({ request, maybeStored: true }));
    } catch (error) {
      console.warn(`Scoresheet could not read the unsent moves: ${String(error)}`);
      return [];
    }
  }

  #save(): void {
    const saved = this.#queue.map(({ request }) => toJson(AppendRequestSchema, request));
    try {
      if (saved.length > 0) this.storage?.setItem(this.#key, JSON.stringify(saved));
      else this.storage?.removeItem(this.#key);
    } catch (error) {
      // A full storage must not stop play.
      console.warn(`Scoresheet could not keep the unsent moves: ${String(error)}`);
    }
  }
}
