// Taking an action in a game whose view is not clicked.

import { useState } from "preact/hooks";
import type { LegalAction } from "@proto/v1/replay_service_pb";
import { gameOf } from "../games";
import type { Controls, ViewProps } from "../games/game";
import { count } from "../lib/format";
import { parseObject, unpack } from "../lib/json";
import { reworded, seatName, seatOptions } from "../match/words";
import { Form, Select, TextArea, TextField } from "../ui/fields";
import { Card } from "../ui/layout";
import { Failure } from "../ui/states";

const LISTED = 60;
const SEARCH_THRESHOLD = 8; // More than these get a search.

interface Props {
  view: ViewProps;
  seats: number[];
  controls: Controls;
}

function JsonActionForm({ view: { match }, seats, controls }: Props) {
  const [text, setText] = useState("");
  const [chosen, setSeat] = useState("");
  const options = seatOptions(match).filter(([seat]) => seats.includes(Number(seat)));
  const seat = options.some(([one]) => one === chosen) ? chosen : String(seats[0]);
  const [error, setError] = useState<unknown>();
  const submit = () => {
    try {
      controls.act(Number(seat), parseObject(text, "The action"));
      setError(undefined);
    } catch (failure) {
      setError(failure);
    }
  };
  return (
    <details>
      <summary>Write an action as JSON</summary>
      <Form onSubmit={submit}>
        {seats.length > 1 && (
          <Select label="Seat" value={seat} options={options} onChange={setSeat} />
        )}
        <TextArea label="Action" code required value={text} onChange={setText} />
        <Failure error={error} />
        <button>Send</button>
      </Form>
    </details>
  );
}

function Buttons({
  view,
  seats,
  controls,
  actions,
  onAct,
}: Props & { actions: LegalAction[]; onAct: () => void }) {
  const { match, catalogue } = view;
  const button = ({ seat, action, description }: LegalAction, index: number) => {
    const json = unpack(action);
    const rule = catalogue.find(gameOf(match.game).itemOf?.(json) ?? "")?.description;
    const act = () => {
      if (controls.busy) return;
      onAct();
      controls.act(seat, json);
    };
    return (
      <button key={index} aria-disabled={controls.busy} onClick={act}>
        {seats.length > 1 && <small>{seatName(match, seat)}</small>}
        <span>
          {reworded(match, description) || JSON.stringify(json)}
          {rule && <small class="rule">{rule}</small>}
        </span>
      </button>
    );
  };
  if (actions.length === 0) return null;
  return (
    <>
      <div class="actions">{actions.slice(0, LISTED).map(button)}</div>
      {actions.length > LISTED && (
        <p class="quiet">Search to see {count(actions.length - LISTED, "more action")}.</p>
      )}
    </>
  );
}

export function Actions(props: Props) {
  const { view, controls } = props;
  const groups = gameOf(view.match.game).actionGroups ?? {};
  const [typed, setTyped] = useState("");
  const searchable = controls.legal.length > SEARCH_THRESHOLD;
  const search = searchable ? typed.trim().toLowerCase() : "";
  const found = controls.legal.filter(({ description }) =>
    reworded(view.match, description).toLowerCase().includes(search),
  );
  const groupOf = ({ action }: LegalAction) =>
    Object.keys(unpack(action)).find((field) => Object.hasOwn(groups, field));
  const under = (group?: string) => found.filter((action) => groupOf(action) === group);
  const shared = { ...props, onAct: () => setTyped("") };
  return (
    <Card title="Your move" class="your-move">
      {searchable && (
        <TextField label="Find an action" type="search" value={typed} onChange={setTyped} />
      )}
      {controls.legal.length === 0 && (
        <p class="quiet">No action is listed for you. Wait for your turn, or write one below.</p>
      )}
      <Buttons {...shared} actions={under()} />
      {Object.entries(groups).map(([group, heading], index) => {
        const actions = under(group);
        return (
          actions.length > 0 && (
            <details key={group} open={index === 0 || search !== "" || undefined}>
              <summary>{`${heading} (${actions.length})`}</summary>
              <Buttons {...shared} actions={actions} />
            </details>
          )
        );
      })}
      {search && found.length === 0 && <p class="quiet">No action has these words.</p>}
      <JsonActionForm {...props} />
    </Card>
  );
}
