// Taking an action in a game whose view is not clicked.

import { useState } from "preact/hooks";
import type { Match } from "@proto/v1/match_pb";
import type { Controls } from "../games/game";
import { count } from "../lib/format";
import { parseObject, unpack } from "../lib/json";
import { seatName, seatOptions } from "../match/words";
import { Form, Select, TextArea, TextField } from "../ui/fields";
import { Card } from "../ui/layout";
import { Failure } from "../ui/states";

const LISTED = 60;
const SEARCH_THRESHOLD = 8; // More than these get a search.

interface Props {
  match: Match;
  seats: number[];
  controls: Controls;
}

function JsonActionForm({ match, seats, controls }: Props) {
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

export function Actions(props: Props) {
  const { match, seats, controls } = props;
  const [typed, setTyped] = useState("");
  const searchable = controls.legal.length > SEARCH_THRESHOLD;
  const search = searchable ? typed.toLowerCase() : "";
  const found = controls.legal.filter(({ description }) =>
    description.toLowerCase().includes(search),
  );
  return (
    <Card title="Your move" class="your-move">
      {searchable && (
        <TextField label="Find an action" type="search" value={typed} onChange={setTyped} />
      )}
      {controls.legal.length === 0 && (
        <p class="quiet">No action is listed for you. Wait for your turn, or write one below.</p>
      )}
      <div class="actions">
        {found.slice(0, LISTED).map(({ seat, action, description }, index) => (
          <button key={index} onClick={() => controls.act(seat, unpack(action))}>
            {seats.length > 1 && <small>{seatName(match, seat)}</small>}
            {description || JSON.stringify(unpack(action))}
          </button>
        ))}
      </div>
      {searchable && (found.length === 0 || found.length > LISTED) && (
        <p class="quiet">{count(found.length, "action")} found. Change the search to see others.</p>
      )}
      <JsonActionForm {...props} />
    </Card>
  );
}
