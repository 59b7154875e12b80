import type { Challenge } from "@proto/v1/challenge_service_pb";
import { challenges } from "../api/client";
import { time } from "../lib/format";
import { usePages } from "../lib/load";
import { href } from "../lib/route";
import { type Column, PageHead, Table } from "../ui/layout";
import { Await, Empty, More } from "../ui/states";
import { ChallengeStatus } from "./status";

const COLUMNS: Column<Challenge>[] = [
  {
    name: "Challenge",
    cell: ({ challenge }) => (
      <a class="id" href={href(["challenges", challenge])}>
        {challenge}
      </a>
    ),
  },
  { name: "Game", cell: ({ game }) => game },
  { name: "State", cell: (challenge) => <ChallengeStatus challenge={challenge} /> },
  { name: "Opens", cell: ({ opensAt }) => <time class="quiet">{time(opensAt)}</time> },
  { name: "Closes", cell: ({ closesAt }) => <time class="quiet">{time(closesAt)}</time> },
];

const latestFirst = (a: Challenge, b: Challenge) =>
  Number((b.opensAt?.seconds ?? 0n) - (a.opensAt?.seconds ?? 0n));

export function ChallengesPage() {
  const list = usePages(
    (cursor, signal) => challenges.listChallenges({ cursor }, { signal }),
    (reply) => reply.challenges,
    [],
  );
  return (
    <>
      <PageHead title="Challenges" about="Runs that are played offline, on fixed terms." />
      <Await loaded={list} what="the challenges">
        {(found) => (
          <div class="card">
            {found.length ? (
              <Table label="Challenges" rows={[...found].sort(latestFirst)} columns={COLUMNS} />
            ) : (
              <Empty title="No challenges yet">
                Make one: <code>scoresheet challenge create daily --game runes --score gold</code>
              </Empty>
            )}
            <More list={list} />
          </div>
        )}
      </Await>
    </>
  );
}
