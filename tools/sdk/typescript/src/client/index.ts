export { Code } from "@connectrpc/connect";
export { type Effect, EndReason, type Event, Sender } from "#proto/v1/event_pb";
export type { Receipt } from "#proto/v1/log_service_pb";
export { type Outcome, SwapPolicy } from "#proto/v1/match_pb";
export {
  Client,
  type ClientOptions,
  type FeedEntry,
  type FeedOptions,
  type RawCallOptions,
} from "./client.js";
export { type ReasonName, ScoresheetError } from "./errors.js";
export { canonicalJson, type Json, type JsonObject, parseJson, viewHash } from "./json.js";
export type { OutboxStorage } from "./outbox.js";
export { type Challenge, type Match, type MatchSpec, pack, unpack, type Viewer } from "./plain.js";
export type {
  LegalAction,
  ReadOptions,
  State,
  StateOptions,
  Update,
  WatchOptions,
} from "./reading.js";
export type { Ending, Referee, Seat, SendOptions } from "./senders.js";
export type { TokenSource } from "./tokens.js";
