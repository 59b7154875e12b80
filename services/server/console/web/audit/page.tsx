import { DisputeState } from "@proto/v1/dispute_pb";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useSession } from "../api/session";
import { capital } from "../lib/format";
import { amend, go, href, type Route, wholeNumber } from "../lib/route";
import { Form, optionsOrAny, Select, TextField } from "../ui/fields";
import { PageHead, Tabs } from "../ui/layout";
import { Empty, NotAllowed } from "../ui/states";
import { Attempts } from "./attempts";
import { DisputePage } from "./dispute";
import { DisputeList } from "./disputes";
import { Evidence } from "./evidence";
import { PlayerRecord } from "./player";
import { StoreVerification } from "./verification";

const TABS = [
  { id: "disputes", name: "Disputes", call: "ListDisputes" },
  { id: "match", name: "One match", call: "GetMatch" },
  { id: "player", name: "One player", call: "StreamPlayerRecord" },
  { id: "uploads", name: "Refused uploads", call: "ListAttempts" },
  { id: "verify", name: "Verify all", call: "Verify" },
];

const STATES = new Map([
  ["open", DisputeState.OPEN],
  ["resolved", DisputeState.RESOLVED],
]);

/** Puts what is typed in the address, under `name`. */
function Lookup(props: {
  route: Route;
  name: string;
  label: string;
  children?: ComponentChildren;
}) {
  const { path, query } = props.route;
  const asked = query.get(props.name) ?? "";
  const [text, setText] = useState(asked);
  useLayoutEffect(() => setText(asked), [asked]);
  return (
    <Form
      class="card filters"
      onSubmit={() =>
        go(href(path, { state: query.get("state") ?? "", [props.name]: text.trim() }))
      }
    >
      <TextField label={props.label} type="search" class="long" value={text} onChange={setText} />
      {props.children}
      <button class="primary">Look up</button>
    </Form>
  );
}

function Disputes({ route }: { route: Route }) {
  const state = route.query.get("state") ?? "";
  return (
    <>
      <Lookup route={route} name="ticket" label="Ticket">
        <Select
          label="State"
          value={state}
          options={optionsOrAny([...STATES.keys()], capital)}
          onChange={(chosen) => amend({ state: chosen })}
        />
      </Lookup>
      <DisputeList ticket={route.query.get("ticket") || undefined} state={STATES.get(state)} />
    </>
  );
}

function Content({ tab, route }: { tab: string; route: Route }) {
  const { query } = route;
  const [match, player] = [query.get("match") ?? "", query.get("player")];
  switch (tab) {
    case "dispute":
      return (
        <DisputePage key={query.toString()} match={match} ticket={query.get("ticket") ?? ""} />
      );
    case "match":
      return (
        <>
          <Lookup route={route} name="match" label="Match id" />
          {match ? (
            <Evidence key={match} id={match} turn={wholeNumber(query.get("turn"))} />
          ) : (
            <Empty title="Which match?">
              Give its id, or <a href="#/matches">find it</a> and press Audit.
            </Empty>
          )}
        </>
      );
    case "player":
      return (
        <>
          <Lookup route={route} name="player" label="Player id" />
          {player ? (
            <PlayerRecord key={player} player={player} />
          ) : (
            <Empty title="Which player?">
              Give their id, to see their matches, refusals, desyncs and disputes.
            </Empty>
          )}
        </>
      );
    case "uploads":
      return (
        <>
          <Lookup route={route} name="player" label="Player id" />
          {player ? (
            <Attempts player={player} />
          ) : (
            <Empty title="Whose uploads?">
              Give a player's id, to see the whole matches of theirs that the rules refused.
            </Empty>
          )}
        </>
      );
    case "verify":
      return <StoreVerification />;
    default:
      return <Disputes route={route} />;
  }
}

export function AuditPage({ route }: { route: Route }) {
  const { may } = useSession();
  const tabs = TABS.filter(({ call }) => may(call)).map(({ id, name }) => ({
    id,
    name,
    href: href(["audit", id]),
  }));
  const tab = route.path[1] ?? tabs[0]?.id ?? "";
  const current = tab === "dispute" ? "disputes" : tab;
  const refused = TABS.some(({ id, call }) => id === current && !may(call));
  return (
    <>
      <PageHead title="Audit" about="Settle a complaint with what the record shows." />
      <Tabs label="Audit" current={current} tabs={tabs} />
      {refused ? <NotAllowed /> : <Content tab={tab} route={route} />}
    </>
  );
}
