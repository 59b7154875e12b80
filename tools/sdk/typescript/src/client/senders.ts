// Those who write to a live match: a seat, and the referee.

import { DeterminismService } from "#proto/v1/determinism_service_pb";
import { EndReason, Sender } from "#proto/v1/event_pb";
import type { Receipt } from "#proto/v1/log_service_pb";
import { checkedSeat, refuseUnknown } from "./arguments.js";
import type { Connection } from "./connection.js";
import type { ScoresheetError } from "./errors.js";
import { type JsonObject, viewHash } from "./json.js";
import { type EventInit, Outbox, type OutboxStorage } from "./outbox.js";
import { pack } from "./plain.js";
import {
  readState,
  type State,
  type StateOptions,
  type Update,
  watch,
  type WatchOptions,
} from "./reading.js";

export interface SendOptions<View> {
  /** Refuses the event as `STALE_STATE` unless the match has this many before it. */
  expectedEvents?: number;
  /** The view that your own copy of the rules gives after the event. Its hash is reported. */
  view?: View;
}

export interface Ending {
  reason: Exclude<keyof typeof EndReason, "UNSPECIFIED" | "RULES">;
  /** The seat that resigned, ran out of time or left. */
  seat?: number;
  winners?: number[];
  noWinner?: boolean;
  ranks?: number[];
  scores?: number[];
}

abstract class Writer<View> {
  /** Why the events that an earlier page left unsent were refused, if they were. */
  dropped: ScoresheetError | undefined;
  protected readonly outbox: Outbox;

  constructor(
    protected readonly connection: Connection,
    storage: OutboxStorage | undefined,
    readonly match: string,
    private readonly sender: number | "referee",
  ) {
    this.outbox = new Outbox(connection, storage, match, sender, async () => {
      const viewer = sender === "referee" ? "spectator" : sender;
      const state = await readState(connection, match, { viewer });
      return sender === "referee" ? state.nextRefereeNumber : (state.nextNumbers[sender] ?? 1);
    });
  }

  /** Reads the next number, and sends what is kept. `Client` calls it. */
  async open(): Promise<this> {
    this.dropped = await this.outbox.open();
    return this;
  }

  /** How many events await an answer. */
  get unsent(): number {
    return this.outbox.size;
  }

  /** Sends whatever is unsent, and waits for the answers. */
  flush(): Promise<void> {
    return this.outbox.flush();
  }

  /** Logs any event, such as a proposal or an approval, under the next number. */
  async send(
    event: EventInit,
    { expectedEvents, view, ...unknown }: SendOptions<View> = {},
  ): Promise<Receipt> {
    refuseUnknown(unknown);
    const from = this.sender === "referee" ? { sender: Sender.REFEREE } : { seat: this.sender };
    const report = view === undefined ? {} : { clientHash: viewHash(view) };
    return this.outbox.add({ ...event, ...from, ...report }, expectedEvents);
  }

  /** Proposes a profile swap. `profile` holds what differs from the game's defaults. */
  async propose(profile: object): Promise<Receipt> {
    return this.send({ body: { case: "propose", value: { profile: pack(profile, "profile") } } });
  }

  /** Reports the hash of what your own copy of the rules held after a turn. */
  async report(turn: number, view: View): Promise<void> {
    const from = this.sender === "referee" ? { referee: true } : { seat: this.sender };
    const reports = [{ ...from, turn, hash: viewHash(view) }];
    await this.connection.call(DeterminismService.method.reportViews, {
      match: this.match,
      reports,
    });
  }
}

const acting = (action: unknown) => ({ case: "action", value: pack(action, "action") }) as const;

/** One seat of one match. Each promise of a receipt resolves once the event is on disk. */
export class Seat<View = JsonObject, Action = JsonObject> extends Writer<View> {
  constructor(
    connection: Connection,
    storage: OutboxStorage | undefined,
    match: string,
    readonly seat: number,
  ) {
    super(connection, storage, match, checkedSeat(seat));
  }

  async act(action: Action, options?: SendOptions<View>): Promise<Receipt> {
    return this.send({ body: acting(action) }, options);
  }

  resign(): Promise<Receipt> {
    return this.send({ body: { case: "end", value: { reason: EndReason.RESIGNED } } });
  }

  /** Offers a draw, or accepts one. */
  offerDraw(): Promise<Receipt> {
    return this.send({ body: { case: "end", value: { reason: EndReason.AGREED } } });
  }

  async state(options?: Omit<StateOptions, "viewer">): Promise<State<View, Action>> {
    const { connection, match, seat } = this;
    const state = await readState<View, Action>(connection, match, { ...options, viewer: seat });
    this.outbox.skipTo(state.nextNumbers[seat]);
    return state;
  }

  /** This seat's view now, and again after each event, until the match ends. */
  async *watch(options?: Omit<WatchOptions, "viewer">): AsyncGenerator<Update<View, Action>, void> {
    const { connection, match, seat } = this;
    for await (const update of watch<View, Action>(connection, match, {
      ...options,
      viewer: seat,
    })) {
      const { event, nextNumbers } = update;
      const own = event?.sender === Sender.SEAT && event.seat === seat;
      this.outbox.skipTo(own ? event.number + 1 : nextNumbers?.[seat]);
      yield update;
    }
  }
}

/** The game's backend, which may act for any seat, and end the match in any way. */
export class Referee<View = JsonObject, Action = JsonObject> extends Writer<View> {
  constructor(connection: Connection, storage: OutboxStorage | undefined, match: string) {
    super(connection, storage, match, "referee");
  }

  async act(seat: number, action: Action, options?: SendOptions<View>): Promise<Receipt> {
    return this.send({ seat: checkedSeat(seat), body: acting(action) }, options);
  }

  end({ reason, seat, ...result }: Ending): Promise<Receipt> {
    const value = { ...result, reason: EndReason[reason] };
    return this.send({ seat, body: { case: "end", value } });
  }
}
