// The search for matches, which the address holds.

import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { Match, MatchFilterSchema } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { useSession } from "../api/session";
import { capital } from "../lib/format";
import { go, href } from "../lib/route";
import { Form, optionsOrAny, Select, TextField } from "../ui/fields";
import { labelsOf, labelText } from "./labels";

const STATUSES = optionsOrAny(["live", "finished"], capital);

function moment(query: URLSearchParams, name: string) {
  const text = query.get(name);
  if (!text) return undefined;
  const date = new Date(text);
  if (isNaN(date.getTime()))
    throw new Error(`"${text}" is not a time. Choose one, and search again.`);
  return timestampFromDate(date);
}

/** A time from the address, as a field shows it: in this browser's time zone. */
function localTime(text: string): string {
  const date = new Date(text);
  if (isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** In UTC, so that a link is the same search in every time zone. */
function universalTime(text = ""): string {
  const date = new Date(text);
  return isNaN(date.getTime()) ? text : date.toISOString().replace(":00.000", "");
}

export function filterOf(query: URLSearchParams): MessageInitShape<typeof MatchFilterSchema> {
  const status = query.get("status");
  return {
    game: query.get("game") || undefined,
    player: query.get("player")?.trim() || undefined,
    labels: labelsOf(query.get("label") ?? ""),
    since: moment(query, "since"),
    until: moment(query, "until"),
    finished: status ? status === "finished" : undefined,
  };
}

export function GameChoice(props: {
  value: string;
  any?: boolean;
  class?: string;
  onChange: (game: string) => void;
}) {
  const names = new Set([...useSession().games.map(({ name }) => name), props.value]);
  const options = optionsOrAny([...names].filter(Boolean), String);
  return <Select label="Game" {...props} options={props.any ? options : options.slice(1)} />;
}

const distinct = (texts: string[]) => [...new Set(texts)].filter(Boolean).sort();

export function SearchForm(props: {
  query: URLSearchParams;
  /** The matches whose players and labels are suggested. */
  known: Match[];
  onSearch: () => void;
}) {
  const { query, known, onSearch } = props;
  const asked: Record<string, string> = {
    ...Object.fromEntries(query),
    since: localTime(query.get("since") ?? ""),
    until: localTime(query.get("until") ?? ""),
  };
  const [draft, setDraft] = useState({ query, values: asked });
  const values = draft.query === query ? draft.values : asked;
  const players = distinct(known.flatMap((match) => match.players));
  const labels = distinct(
    known.flatMap((match) => Object.entries(match.labels).map((label) => labelText(...label))),
  );
  const field = (name: string) => ({
    value: values[name] ?? "",
    onChange: (value: string) => setDraft({ query, values: { ...values, [name]: value } }),
  });
  const search = () => {
    go(
      href(["matches"], {
        ...values,
        since: universalTime(values.since),
        until: universalTime(values.until),
      }),
    );
    onSearch();
  };
  return (
    <Form class="card filters" onSubmit={search}>
      <TextField
        label="Player"
        type="search"
        placeholder="A player's id"
        suggestions={players}
        {...field("player")}
      />
      <GameChoice any {...field("game")} />
      <TextField
        label="Label"
        type="search"
        placeholder="name=value"
        suggestions={labels}
        {...field("label")}
      />
      <Select label="Status" options={STATUSES} {...field("status")} />
      <TextField label="Stored since" type="datetime-local" class="long" {...field("since")} />
      <TextField label="Stored before" type="datetime-local" class="long" {...field("until")} />
      <button class="primary">Search</button>
    </Form>
  );
}
