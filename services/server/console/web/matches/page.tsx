import type { Match } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { replay } from "../api/client";
import { number, time } from "../lib/format";
import { useLoad, usePages } from "../lib/load";
import { go, replayHref, type Route } from "../lib/route";
import { Labels, Players, ReplayLink, Status } from "../match/words";
import { Form, TextField } from "../ui/fields";
import { type Column, PageHead, Table } from "../ui/layout";
import { Await, Empty, More } from "../ui/states";
import { filterOf, SearchForm } from "./filter";

const PAGE_SIZE = 50;

const COLUMNS: Column<Match>[] = [
  { name: "Match", cell: ({ match }) => <ReplayLink match={match} /> },
  { name: "Game", cell: ({ game }) => game },
  { name: "Players", cell: (match) => <Players match={match} /> },
  { name: "Result", cell: (match) => <Status match={match} /> },
  { name: "Turns", numeric: true, cell: ({ turns }) => number(turns) },
  {
    name: "Labels",
    cell: (match) =>
      Object.keys(match.labels).length > 0 && (
        <span class="row labels">
          <Labels match={match} />
        </span>
      ),
  },
  { name: "Stored", cell: ({ createdAt }) => <time class="quiet">{time(createdAt)}</time> },
];

function OpenById() {
  const [id, setId] = useState("");
  return (
    <Form class="row nowrap" onSubmit={() => go(replayHref(id.trim()))}>
      <TextField
        label="Match id"
        class="unlabelled"
        placeholder="Go to a match by its id"
        required
        value={id}
        onChange={setId}
      />
      <button>Open</button>
    </Form>
  );
}

function NoMatches({ searched }: { searched: boolean }) {
  return searched ? (
    <Empty title="No match fits this search">
      Players and labels must be spelt exactly. Change the search, or{" "}
      <a href="#/matches">see every match</a>.
    </Empty>
  ) : (
    <Empty title="No matches yet">
      <a href="#/play">Play one here</a>, or let bots play some:{" "}
      <code>scoresheet simulate relics --matches 100</code>
    </Empty>
  );
}

export function MatchesPage({ route: { query } }: { route: Route }) {
  const list = usePages(
    (cursor, signal) => {
      const request = { filter: filterOf(query), cursor, pageSize: PAGE_SIZE, newestFirst: true };
      return replay.listMatches(request, { signal });
    },
    (reply) => reply.matches,
    [query.toString()],
  );
  // While a search narrows the list, the newest matches still give suggestions.
  const searched = query.toString() !== "";
  const newest = useLoad(
    async (signal) =>
      searched
        ? (await replay.listMatches({ pageSize: PAGE_SIZE, newestFirst: true }, { signal })).matches
        : [],
    [searched],
  );
  const known = [...(list.value ?? []), ...(newest.value ?? [])];
  return (
    <>
      <PageHead title="Matches" about="Every match on record, newest first.">
        <OpenById />
      </PageHead>
      <SearchForm query={query} known={known} onSearch={list.reload} />
      <Await loaded={list} what="matches">
        {(matches) => (
          <div class="card">
            {matches.length ? (
              <Table label="Matches" rows={matches} columns={COLUMNS} />
            ) : (
              <NoMatches searched={searched} />
            )}
            <More list={list} />
          </div>
        )}
      </Await>
    </>
  );
}
