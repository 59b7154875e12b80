// All that the record says about one match.

import { present, replay } from "../api/client";
import { useSession } from "../api/session";
import { AUDITOR } from "../api/viewer";
import { count } from "../lib/format";
import { useLoad } from "../lib/load";
import { replayHref } from "../lib/route";
import { playersText, Status } from "../match/words";
import { Await } from "../ui/states";
import { Attempts } from "./attempts";
import { CaseFile } from "./case_file";
import { DesyncCard } from "./desync";
import { DisputeList, NewDispute } from "./disputes";
import { MatchVerification } from "./verification";

export function Evidence({ id, turn }: { id: string; turn?: number }) {
  const { may } = useSession();
  const loaded = useLoad(
    async (signal) =>
      present((await replay.getMatch({ match: id, viewer: AUDITOR }, { signal })).match),
    [id],
  );
  return (
    <Await loaded={loaded} what="the match">
      {(match) => (
        <>
          <div class="row">
            <h2 class="headline">{playersText(match) || match.match}</h2>
            <Status match={match} />
            <span class="quiet">{`${match.game}, ${count(match.turns, "turn")}`}</span>
            <a class="button push" href={replayHref(id, turn)}>
              Replay
            </a>
          </div>
          <div class="table-top">
            <div class="stack">
              {may("Verify") && <MatchVerification match={id} />}
              {may("FindDesync") && <DesyncCard match={match} />}
              {may("ListAttempts") && <Attempts match={match} />}
              {may("ListDisputes") && <DisputeList match={id} />}
            </div>
            <div class="stack">
              {may("ExportCase") && <CaseFile match={match} />}
              {may("OpenDispute") && <NewDispute match={id} turn={turn} />}
            </div>
          </div>
        </>
      )}
    </Await>
  );
}
