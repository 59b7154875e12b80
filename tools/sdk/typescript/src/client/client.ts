import type {
  DescMessage,
  DescMethodStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { AccessService } from "#proto/v1/access_service_pb";
import { ChallengeService, type GetLeaderboardResponse } from "#proto/v1/challenge_service_pb";
import { type ImportedMatchSchema, type ImportResult, LogService } from "#proto/v1/log_service_pb";
import { type FeedItem, ReplayService } from "#proto/v1/replay_service_pb";
import { refuseUnknown } from "./arguments.js";
import { type CallOptions, Connection, type ConnectionOptions } from "./connection.js";
import { present, ScoresheetError } from "./errors.js";
import type { JsonObject } from "./json.js";
import type { OutboxStorage } from "./outbox.js";
import {
  type Challenge,
  type Match,
  type MatchSpec,
  packSpec,
  packViewer,
  unpackTerms,
} from "./plain.js";
import {
  type ReadOptions,
  readState,
  type State,
  type StateOptions,
  type Update,
  watch,
  type WatchOptions,
} from "./reading.js";
import { parseRun } from "./run-file.js";
import { Referee, Seat } from "./senders.js";

export interface ClientOptions extends ConnectionOptions {
  /** Keeps unsent events. By default it is the page's `sessionStorage`; `null` is nowhere. */
  storage?: OutboxStorage | null;
}

export interface FeedOptions {
  /** An entry's `cursor`, or one from `feedCursor`. By default, the feed's start. */
  cursor?: string;
  games?: string[];
  /** Gives one item for each match that ends, and nothing else. */
  onlyFinished?: boolean;
  /** By default a spectator. */
  viewer?: "spectator" | "auditor";
  signal?: AbortSignal;
}

export type FeedEntry = Omit<FeedItem, "$typeName"> & {
  /** Save it once the entry is handled. Resuming from it skips nothing, but may repeat a few. */
  cursor: string;
};

export interface RawCallOptions extends Pick<CallOptions, "signal" | "timeoutMs"> {
  /** Retries through an outage. Set it only for a call that is safe to repeat. */
  retry?: boolean;
}

function pageStorage(): OutboxStorage | undefined {
  try {
    return window.sessionStorage;
  } catch {
    return undefined; // It is not a page, or is one that may store nothing.
  }
}

/** A Scoresheet server. One client serves any number of matches. */
export class Client {
  readonly #connection: Connection;
  readonly #storage: OutboxStorage | undefined;

  constructor(options: ClientOptions) {
    this.#connection = new Connection(options);
    this.#storage = options.storage === null ? undefined : (options.storage ?? pageStorage());
  }

  /** Starts a match, under a random id if `spec` has none. The same spec again changes nothing. */
  async create(spec: MatchSpec): Promise<Match> {
    const named = packSpec({ ...spec, match: spec.match || bytesToHex(randomBytes(16)) });
    const reply = await this.#connection.call(LogService.method.createMatch, { spec: named });
    return unpackTerms(present(reply.match));
  }

  /** Takes a seat, and first sends any of its events that an earlier page left unsent. */
  async join<View = JsonObject, Action = JsonObject>(
    match: string,
    seat: number,
  ): Promise<Seat<View, Action>> {
    return new Seat<View, Action>(this.#connection, this.#storage, match, seat).open();
  }

  referee<View = JsonObject, Action = JsonObject>(match: string): Promise<Referee<View, Action>> {
    return new Referee<View, Action>(this.#connection, this.#storage, match).open();
  }

  /** A token for one seat of a match or, with no seat, for watching it. */
  async issueToken(
    match: string,
    options: { seat?: number; subject?: string; lifetimeS?: number } = {},
  ): Promise<string> {
    const request = { ...options, match };
    return (await this.#connection.call(AccessService.method.issueToken, request)).token;
  }

  /** A token with which `subject` may play a challenge. */
  async issueChallengeToken(
    challenge: string,
    subject: string,
    options: { lifetimeS?: number } = {},
  ): Promise<string> {
    const request = { ...options, challenge, subject };
    return (await this.#connection.call(AccessService.method.issueToken, request)).token;
  }

  /** A match's header and progress. */
  async match(match: string, options: Omit<ReadOptions, "legalActions"> = {}): Promise<Match> {
    const request = { match, viewer: packViewer(options.viewer ?? "spectator", options.asPlayed) };
    const reply = await this.#connection.call(ReplayService.method.getMatch, request, options);
    return unpackTerms(present(reply.match));
  }

  state<View = JsonObject, Action = JsonObject>(
    match: string,
    options: StateOptions = {},
  ): Promise<State<View, Action>> {
    return readState(this.#connection, match, options);
  }

  /** The view now, and again after each event, until the match ends. */
  watch<View = JsonObject, Action = JsonObject>(
    match: string,
    options: WatchOptions = {},
  ): AsyncGenerator<Update<View, Action>, void> {
    return watch(this.#connection, match, options);
  }

  /** What happens in all matches, in one order and without end. */
  async *feed(options: FeedOptions = {}): AsyncGenerator<FeedEntry, void> {
    const { cursor: start, games, onlyFinished, viewer, signal, ...unknown } = options;
    refuseUnknown(unknown);
    const fixed = { games, onlyFinished, viewer: packViewer(viewer ?? "spectator") };
    let cursor = start ?? "";
    const request = () => ({ ...fixed, cursor, follow: true });
    const pages = this.#connection.stream(ReplayService.method.streamFeed, request, { signal });
    for await (const page of pages) {
      for (const item of page.items) {
        yield { ...item, cursor: item === page.items.at(-1) ? page.cursor : cursor };
      }
      cursor = page.cursor || cursor;
    }
  }

  /** The cursor of the feed's end. A feed from it gives all that happens after this resolves. */
  async feedCursor({ signal }: { signal?: AbortSignal } = {}): Promise<string> {
    const request = () => ({ fromNow: true, viewer: packViewer("spectator") });
    const pages = this.#connection.stream(ReplayService.method.streamFeed, request, { signal });
    let cursor: string | undefined;
    for await (const page of pages) cursor ??= page.cursor;
    return present(cursor);
  }

  /** Stores a match that was played elsewhere. The same match again is a `duplicate`. */
  async importMatch(
    match: MessageInitShape<typeof ImportedMatchSchema>,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<ImportResult> {
    const request = () => ({ matches: [match] });
    const pages = this.#connection.stream(LogService.method.importMatches, request, { signal });
    let result: ImportResult | undefined;
    for await (const page of pages) result ??= page.results[0];
    if (result?.error) throw ScoresheetError.refusal(result.error);
    return present(result);
  }

  /** A challenge's terms, from which an offline run starts. */
  async challenge(challenge: string): Promise<Challenge> {
    const reply = await this.#connection.call(ChallengeService.method.getChallenge, { challenge });
    return { ...unpackTerms(present(reply.challenge)), triesLeft: reply.triesLeft };
  }

  /** Stores an offline run, from its match file. A retry is a `duplicate`, and uses no try. */
  async uploadRun(matchFile: string, options?: { signal?: AbortSignal }): Promise<ImportResult> {
    return this.importMatch(parseRun(matchFile), options);
  }

  /** The best places, or those `around` a player's. */
  leaderboard(
    challenge: string,
    { around, ...options }: { limit?: number; around?: string } = {},
  ): Promise<GetLeaderboardResponse> {
    const start = around === undefined ? undefined : ({ case: "around", value: around } as const);
    return this.#connection.call(ChallengeService.method.getLeaderboard, {
      ...options,
      challenge,
      start,
    });
  }

  /** Makes any unary call of the API, such as `LogService.method.signReceipt`. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    { retry, ...options }: RawCallOptions = {},
  ): Promise<MessageShape<O>> {
    const patienceMs = retry ? undefined : 0;
    return this.#connection.call(method, request, { ...options, patienceMs });
  }

  /** Makes any streaming call of the API, with one request. It ends if the connection drops. */
  stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodStreaming<I, O>,
    request: MessageInitShape<I>,
    { signal }: { signal?: AbortSignal } = {},
  ): AsyncGenerator<MessageShape<O>, void> {
    return this.#connection.stream(method, () => request, { signal, patienceMs: 0 });
  }

  /** Cancels every call and stream. Unsent events stay in the storage. */
  close(): void {
    this.#connection.close();
  }
}
