import type { Match } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { access } from "../api/client";
import { useSession } from "../api/session";
import { time } from "../lib/format";
import { useLoad } from "../lib/load";
import { absolute } from "../lib/route";
import { LinkField } from "../ui/fields";
import { Dialog } from "../ui/layout";
import { Await } from "../ui/states";

function ShareDialog({ match, onClose }: { match: string; onClose: () => void }) {
  const link = useLoad((signal) => access.createReplayLink({ match }, { signal }), [match]);
  return (
    <Dialog title="Share" onClose={onClose}>
      <Await loaded={link} what="the link">
        {({ fragment, expiresAt }) => (
          <>
            <LinkField label="Link to this replay" link={absolute(fragment)} />
            <p class="quiet">Anyone may open it, as a spectator, until {time(expiresAt)}.</p>
          </>
        )}
      </Await>
    </Dialog>
  );
}

/** Makes a link to a finished match, if the caller may. */
export function ShareButton({ match }: { match: Match }) {
  const { caller, may } = useSession();
  const [open, setOpen] = useState(false);
  const own = !caller.challenge || match.players[0] === caller.subject;
  if (!match.finished || !caller.hasKeys || !may("CreateReplayLink") || !own) return null;
  return (
    <>
      <button onClick={() => setOpen(true)}>Share</button>
      {open && <ShareDialog match={match.match} onClose={() => setOpen(false)} />}
    </>
  );
}
