// A match's rules: its profile, its game's catalogue, and the way to the editor.

import { SwapPolicy } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { replay, rules } from "../api/client";
import { parseViewer } from "../api/viewer";
import { type JsonObject, pack, unpack } from "../lib/json";
import { useLoad } from "../lib/load";
import { CatalogueList } from "../profiles/catalogue_list";
import { ProfileChanges } from "../profiles/changes";
import { Editor } from "../profiles/editor";
import { Icon } from "../ui/icon";
import { Dialog } from "../ui/layout";
import { Await } from "../ui/states";
import type { Log } from "./log";
import type { Position } from "./position";
import { nextProfile, openProfile } from "./proposals";
import { type From, send } from "./sending";

interface Props {
  log: Log;
  position: Position;
  /** Who a swap from this page would come from. */
  proposer?: From;
}

/** Why this page cannot propose a swap, if it cannot. */
function whyCannotPropose({ log: { match }, proposer }: Props): string | undefined {
  if (match.finished) return "The match is over. Fork it to play on under another profile.";
  if (match.swaps === SwapPolicy.NOBODY) return "This match's profile is fixed.";
  if (proposer === undefined)
    return "A swap is proposed at the latest turn, by a player or the referee.";
  if (match.swaps === SwapPolicy.REFEREE && proposer !== "referee")
    return "Only the referee may swap this match's profile.";
  return undefined;
}

export function ProfileInForce({ log: { match }, position }: Props) {
  const { game, version } = match;
  const defaults = useLoad(
    (signal) => rules.validateProfile({ game, version }, { signal }),
    [game, version],
  );
  return (
    <Await loaded={defaults} what="the profile">
      {({ profile }) => (
        <ProfileChanges
          game={game}
          from={unpack(profile)}
          to={position.profile}
          none="The game's standard rules."
        />
      )}
    </Await>
  );
}

function SwapEditor({
  log,
  position,
  proposer,
  onClose,
}: Props & { proposer: From; onClose: () => void }) {
  const { match } = log;
  const request = { match: log.id, turn: 0, viewer: parseViewer(log.viewer) };
  const start = useLoad((signal) => replay.getState(request, { signal }), [log.id]);
  // A new proposal replaces those before it, so it starts from them.
  const own = position.now.openProposal?.seat === proposer ? openProfile(log, position) : undefined;
  const propose = async (profile: JsonObject, signal: AbortSignal) => {
    await send(
      position.now,
      proposer,
      { case: "propose", value: { profile: pack(profile) } },
      signal,
    );
    onClose();
  };
  return (
    <Dialog title="Edit the match's profile" shape="wide" onClose={onClose}>
      <Await loaded={start} what="the starting position">
        {({ state }) => (
          <Editor
            game={match.game}
            version={match.version}
            initial={{ name: "", profile: own ?? nextProfile(log, position) }}
            setup={unpack(match.setup)}
            start={unpack(state)}
            use={{
              label: "Save and propose",
              run: ({ profile }, signal) => propose(profile, signal),
            }}
            onCancel={onClose}
          />
        )}
      </Await>
    </Dialog>
  );
}

export function RulesButton({
  position,
  ...rest
}: Omit<Props, "position"> & { position?: Position }) {
  const [open, setOpen] = useState<"drawer" | "editor">();
  const props = position && { ...rest, position };
  const { match } = rest.log;
  const close = () => setOpen(undefined);
  return (
    <>
      <button onClick={() => setOpen("drawer")}>
        <Icon name="rules" />
        Rules
      </button>
      {props && open === "drawer" && (
        <Dialog
          title="Rules"
          shape="drawer"
          onClose={() => setOpen((now) => (now === "drawer" ? undefined : now))}
        >
          <h3>The profile at turn {props.position.now.turn}</h3>
          <ProfileInForce {...props} />
          {whyCannotPropose(props) ? (
            <p class="quiet">{whyCannotPropose(props)}</p>
          ) : (
            <button class="primary" onClick={() => setOpen("editor")}>
              Edit the profile
            </button>
          )}
          <CatalogueList
            game={match.game}
            version={match.version}
            profile={props.position.profile}
          />
        </Dialog>
      )}
      {props?.proposer !== undefined && open === "editor" && (
        <SwapEditor {...props} proposer={props.proposer} onClose={close} />
      )}
    </>
  );
}
