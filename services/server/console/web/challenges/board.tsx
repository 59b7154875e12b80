// One challenge: its terms, and its leaderboard, from which each run can be replayed.

import {
  type Challenge,
  ChallengeState,
  type GetLeaderboardResponse,
  type Place,
} from "@proto/v1/challenge_service_pb";
import { useState } from "preact/hooks";
import { challenges, present } from "../api/client";
import { useSession } from "../api/session";
import { count, exact, number, time } from "../lib/format";
import { useLoad } from "../lib/load";
import { amend, type Route, wholeNumber } from "../lib/route";
import { ReplayLink, SearchLink } from "../match/words";
import { Form, TextField } from "../ui/fields";
import { Card, type Column, PageHead, Table, Tag } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { ChallengeStatus } from "./status";

const PAGE_SIZE = 50;

function Run({ challenge, place }: { challenge: Challenge; place: Place }) {
  const { audits, caller } = useSession();
  const own = caller.challenge !== "" && caller.subject === place.player;
  if (!audits && !own && challenge.state !== ChallengeState.CLOSED) {
    return <span class="quiet">Once it closes</span>;
  }
  return (
    <span class="row">
      <ReplayLink match={place.match} text="Replay" />
      {place.sameAs && (
        <Tag tone="warn">
          <ReplayLink match={place.sameAs} text="Same as an earlier run" />
        </Tag>
      )}
    </span>
  );
}

function FindPlayer({ around }: { around: string }) {
  const { caller } = useSession();
  const [player, setPlayer] = useState(around || (caller.challenge && caller.subject));
  return (
    <Form class="row nowrap" onSubmit={() => amend({ around: player.trim(), after: undefined })}>
      <TextField
        label="Player"
        class="unlabelled"
        placeholder="Find a player's place"
        value={player}
        onChange={setPlayer}
      />
      <button>Find</button>
    </Form>
  );
}

function Terms({ challenge, players }: { challenge: Challenge; players?: number }) {
  const { opensAt, closesAt, tries } = challenge;
  const terms = [
    challenge.game,
    `${challenge.lowest ? "lowest" : "highest"} ${challenge.score || "score"} first`,
    challenge.anySeed ? "any seed" : "one seed",
    tries ? count(tries, "try", "tries") : "any number of tries",
    `from ${time(opensAt)}${closesAt ? ` until ${time(closesAt)}` : ""}`,
    ...(players === undefined ? [] : [count(players, "player")]),
  ];
  return (
    <span class="row">
      <ChallengeStatus challenge={challenge} />
      <span>{terms.join(" · ")}</span>
    </span>
  );
}

function Board({ board, around }: { board: GetLeaderboardResponse; around: string }) {
  const challenge = present(board.challenge);
  const { places, players } = board;
  const [first, last] = [places[0]?.rank ?? 1, places.at(-1)?.rank ?? players];
  const showAfter = (after: number) => amend({ after: Math.max(after, 0), around: undefined });
  const columns: Column<Place>[] = [
    { name: "Rank", numeric: true, cell: ({ rank }) => number(rank) },
    {
      name: "Player",
      cell: ({ player }) => {
        const name = <SearchLink query={{ player }} text={player} />;
        return player === around ? <mark>{name}</mark> : name;
      },
    },
    { name: "Score", numeric: true, cell: ({ score }) => exact(score) },
    { name: "Run", cell: (place) => <Run challenge={challenge} place={place} /> },
    { name: "Uploaded", cell: ({ uploadedAt }) => <time class="quiet">{time(uploadedAt)}</time> },
  ];
  const none = players ? (
    <Empty title="No such place">
      {around
        ? "A player must be spelt exactly, and have a run that counts."
        : `The board ends at place ${number(players)}.`}
    </Empty>
  ) : (
    <Empty title="No runs yet">A player is listed as soon as a run with a score is uploaded.</Empty>
  );
  return (
    <Card title="Leaderboard" tools={<FindPlayer key={around} around={around} />}>
      {places.length ? <Table label="Places" rows={places} columns={columns} /> : none}
      <div class="row">
        {(first > 1 || (players > 0 && !places.length)) && (
          <button onClick={() => showAfter(0)}>Top</button>
        )}
        {first > 1 && <button onClick={() => showAfter(first - 1 - PAGE_SIZE)}>Higher</button>}
        {last < players && <button onClick={() => showAfter(last)}>Lower</button>}
      </div>
    </Card>
  );
}

function TermsAndBoard({ query, id }: { query: URLSearchParams; id: string }) {
  const around = query.get("around") ?? "";
  const after = wholeNumber(query.get("after")) ?? 0;
  const start = around
    ? ({ case: "around", value: around } as const)
    : ({ case: "offset", value: after } as const);
  const loaded = useLoad(
    (signal) => challenges.getLeaderboard({ challenge: id, limit: PAGE_SIZE, start }, { signal }),
    [id, around, after],
  );
  return (
    <Await loaded={loaded} what="the leaderboard">
      {(board) => (
        <>
          <PageHead
            title={id}
            about={<Terms challenge={present(board.challenge)} players={board.players} />}
          >
            <button onClick={loaded.reload} aria-busy={loaded.loading}>
              Refresh
            </button>
          </PageHead>
          <Board board={board} around={around} />
        </>
      )}
    </Await>
  );
}

function TermsAlone({ id }: { id: string }) {
  const loaded = useLoad((signal) => challenges.getChallenge({ challenge: id }, { signal }), [id]);
  return (
    <Await loaded={loaded} what="the challenge">
      {({ challenge }) => (
        <>
          <PageHead title={id} about={<Terms challenge={present(challenge)} />} />
          <Card title="Leaderboard">
            <Empty title="The leaderboard is not for your role">
              It names players. To see it, sign in with a token whose role allows it.
            </Empty>
          </Card>
        </>
      )}
    </Await>
  );
}

export function ChallengePage({ route, id }: { route: Route; id: string }) {
  const { may } = useSession();
  return may("GetLeaderboard") ? (
    <TermsAndBoard query={route.query} id={id} />
  ) : (
    <TermsAlone id={id} />
  );
}
