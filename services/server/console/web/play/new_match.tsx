import type { Ruleset } from "@proto/v1/rules_service_pb";
import { useState } from "preact/hooks";
import { freshId, log, present, retrying } from "../api/client";
import { useSession } from "../api/session";
import { gameOf } from "../games";
import { range } from "../lib/format";
import { type JsonObject, pack, parseObject } from "../lib/json";
import { useTask } from "../lib/load";
import { amend, go, href, type Route } from "../lib/route";
import { mayDiscard } from "../lib/unsaved";
import { Select, TextArea, TextField } from "../ui/fields";
import { Card, PageHead } from "../ui/layout";
import { Failure } from "../ui/states";
import { ProfilePicker } from "./profile_picker";

const CUSTOM = "Written as JSON";
const ALL_SEATS = "all";

function readSetup(text: string): { setup: JsonObject; error?: unknown } {
  try {
    return { setup: parseObject(text, "The setup") };
  } catch (error) {
    return { setup: {}, error };
  }
}

interface Seating {
  /** An id, or nothing, for each seat. */
  players: string[];
  /** The host's seat, or ALL_SEATS. */
  own: string;
}

function SeatingFields(props: {
  ruleset: Ruleset;
  seating: Seating;
  onChange: (seating: Seating) => void;
}) {
  const { ruleset, seating, onChange } = props;
  const { players, own } = seating;
  const seats = players.length;
  const nameOf = (seat: number) => gameOf(ruleset.name).seatNames?.[seat] ?? `Seat ${seat}`;
  const counts = range(ruleset.maxSeats + 1).slice(ruleset.minSeats);
  const resize = (count: number) =>
    onChange({ own: "0", players: range(count).map((seat) => players[seat] ?? "") });
  const sides = range(seats).map((seat): [string, string] => [
    String(seat),
    `${nameOf(seat)}, and invite the ${seats > 2 ? "others" : "opponent"}`,
  ]);
  return (
    <>
      {counts.length > 1 && (
        <Select
          label="Seats"
          class="whole"
          value={seats}
          options={counts.map((count) => [count, String(count)])}
          onChange={resize}
        />
      )}
      {players.map((player, seat) => (
        <TextField
          key={seat}
          label={seats > 1 ? `${nameOf(seat)}'s player` : "Player"}
          placeholder="Anonymous"
          value={player}
          onChange={(id) => onChange({ own, players: players.with(seat, id) })}
        />
      ))}
      {seats > 1 && (
        <Select
          label="You play"
          class="whole"
          value={own}
          options={[...sides, [ALL_SEATS, "Every seat, alone"]]}
          onChange={(seat) => onChange({ players, own: seat })}
        />
      )}
    </>
  );
}

function Details({ ruleset }: { ruleset: Ruleset }) {
  const game = gameOf(ruleset.name);
  const [layout, setLayout] = useState("Standard");
  const [written, setWritten] = useState("");
  const [options, setOptions] = useState<JsonObject | Error>({});
  const [profile, setProfile] = useState<JsonObject | undefined>({});
  const [seating, setSeating] = useState({
    own: "0",
    players: Array<string>(ruleset.minSeats).fill(""),
  });
  const starting = useTask();
  const [started, setStarted] = useState(false);

  const layouts: Record<string, JsonObject> = { Standard: {}, ...game.layouts };
  const { setup, error } = readSetup(layout === CUSTOM ? written : JSON.stringify(layouts[layout]));

  const start = async (signal: AbortSignal) => {
    if (error instanceof Error) throw error;
    if (options instanceof Error) throw options;
    const { players, own } = seating;
    const spec = {
      match: freshId(ruleset.name),
      game: ruleset.name,
      version: "newest", // So that a swap may bring in all that the editor offers.
      seats: players.length,
      players: players.map((player) => player.trim()),
      setup: pack({ ...options, ...setup }),
      profile: pack(present(profile)),
      solo: own === ALL_SEATS,
    };
    await retrying(() => log.createMatch({ spec }, { signal }), signal);
    setStarted(true);
    go(
      href(["play", spec.match], {
        seat: own,
        invite: spec.seats > 1 && !spec.solo ? 1 : undefined,
      }),
    );
  };

  return (
    <Card title={`A match of ${ruleset.name}`}>
      <div
        class="pairs"
        data-unsaved={(layout === CUSTOM && written !== "" && !started) || undefined}
      >
        <Select
          label="Layout"
          value={layout}
          options={[...Object.keys(layouts), CUSTOM].map((name) => [name, name])}
          onChange={setLayout}
        />
        <ProfilePicker game={ruleset.name} setup={setup} used={started} onChange={setProfile} />
        {layout === CUSTOM && (
          <TextArea
            label="Setup"
            class="whole"
            code
            placeholder={game.setupExample}
            value={written}
            onChange={setWritten}
          />
        )}
        {game.SetupFields && <game.SetupFields onChange={setOptions} />}
        <SeatingFields ruleset={ruleset} seating={seating} onChange={setSeating} />
      </div>
      <Failure error={starting.error} />
      <button
        class="primary"
        disabled={!profile}
        aria-busy={starting.busy}
        onClick={() => starting.run(start)}
      >
        Start the match
      </button>
    </Card>
  );
}

export function NewMatchPage({ route }: { route: Route }) {
  const games = useSession().games.filter(({ logOnly }) => !logOnly);
  const chosen = games.find(({ name }) => name === route.query.get("game")) ?? games[0];
  return (
    <>
      <PageHead
        title="Play"
        about={
          <>
            Start a match here, or <a href="#/matches">open any replay</a> and fork it from a turn.
          </>
        }
      />
      <div class="halves">
        <div class="choices" role="group" aria-label="Games">
          {games.map(({ name, summary }) => (
            <button
              key={name}
              aria-pressed={name === chosen?.name}
              onClick={() => name !== chosen?.name && mayDiscard() && amend({ game: name })}
            >
              <b>{name}</b>
              <span class="quiet">{summary}</span>
            </button>
          ))}
        </div>
        {chosen && <Details key={chosen.name} ruleset={chosen} />}
      </div>
    </>
  );
}
