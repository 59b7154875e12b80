// The search for matches, which the address holds.

import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { MatchFilterSchema } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { useSession } from "../api/session";
import { capital } from "../lib/format";
import { go, href } from "../lib/route";
import { Form, optionsOrAny, Select, TextField } from "../ui/fields";

const STATUSES = optionsOrAny(["live", "finished"], capital);

function moment(query: URLSearchParams, name: string) {
  const text = query.get(name);
  if (!text) return undefined;
  const date = new Date(text);
  if (isNaN(date.getTime()))
    throw new Error(`"${text}" is not a time. Choose one, and search again.`);
  return timestampFromDate(date);
}

/** "a=1, b=two, three" is two labels: a comma ends a value only where another name follows. */
function labelsOf(text: string): Record<string, string> {
  const pairs = text.split(/,(?=[^,=]+=)/).filter((pair) => pair.trim());
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf("=");
      if (at < 0) throw new Error(`Write the label "${pair}" with its value, as in season=3.`);
      return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
    }),
  );
}

export function filterOf(query: URLSearchParams): MessageInitShape<typeof MatchFilterSchema> {
  const status = query.get("status");
  return {
    game: query.get("game") || undefined,
    player: query.get("player") || undefined,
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

export function SearchForm({ query, onSearch }: { query: URLSearchParams; onSearch: () => void }) {
  const [draft, setDraft] = useState({ query, values: Object.fromEntries(query) });
  const values = draft.query === query ? draft.values : Object.fromEntries(query);
  const field = (name: string) => ({
    value: values[name] ?? "",
    onChange: (value: string) => setDraft({ query, values: { ...values, [name]: value } }),
  });
  const search = () => {
    go(href(["matches"], values));
    onSearch();
  };
  return (
    <Form class="card filters" onSubmit={search}>
      <TextField label="Player" type="search" placeholder="A player's id" {...field("player")} />
      <GameChoice any {...field("game")} />
      <TextField label="Label" type="search" placeholder="name=value" {...field("label")} />
      <Select label="Status" options={STATUSES} {...field("status")} />
      <TextField label="Stored since" type="datetime-local" class="long" {...field("since")} />
      <TextField label="Stored before" type="datetime-local" class="long" {...field("until")} />
      <button class="primary">Search</button>
    </Form>
  );
}
