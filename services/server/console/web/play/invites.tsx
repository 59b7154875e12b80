import type { Match } from "@proto/v1/match_pb";
import { access } from "../api/client";
import { useSession } from "../api/session";
import { range } from "../lib/format";
import { useLoad } from "../lib/load";
import { absolute, href } from "../lib/route";
import { seatName } from "../match/words";
import { LinkField } from "../ui/fields";
import { Dialog } from "../ui/layout";
import { Await } from "../ui/states";

const LIFETIME_S = 24 * 60 * 60;

/** A link for each seat that is not `own`, and one for watching. */
export function Invites({
  match,
  own,
  onClose,
}: {
  match: Match;
  own?: number;
  onClose: () => void;
}) {
  const { hasKeys, issuesTokens } = useSession().caller;
  const invite = async (seat: number | undefined, signal: AbortSignal) => {
    const subject = seat === undefined ? "" : match.players[seat];
    const request = { match: match.match, seat, subject, lifetimeS: LIFETIME_S };
    const token = issuesTokens ? (await access.issueToken(request, { signal })).token : undefined;
    return seat === undefined
      ? {
          label: "Link for spectators",
          fragment: href(["matches", match.match], { viewer: "spectator", token }),
        }
      : {
          label: `Link for ${seatName(match, seat)}`,
          fragment: href(["play", match.match], { seat, token }),
        };
  };
  const seats = [...range(match.seats).filter((seat) => seat !== own), undefined];
  const links = useLoad(
    (signal) => Promise.all(seats.map((seat) => invite(seat, signal))),
    [match.match],
  );

  let note = "This server has no keys, so only a browser on its own machine can open these.";
  if (issuesTokens)
    note = "Whoever has a link can use it, for a day or until your own token expires.";
  else if (hasKeys)
    note = "This server cannot sign tokens, so each guest signs in with one from your backend.";
  return (
    <Dialog title="Invite" onClose={onClose}>
      <Await loaded={links} what="the links">
        {(made) =>
          made.map(({ label, fragment }) => (
            <LinkField key={fragment} label={label} link={absolute(fragment)} />
          ))
        }
      </Await>
      <p class="quiet">{note}</p>
    </Dialog>
  );
}
