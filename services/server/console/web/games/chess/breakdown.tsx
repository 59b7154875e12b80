import { type Piece, StateSchema } from "@proto/chess/v1/chess_pb";
import type { Attribute } from "@proto/v1/ruleset_pb";
import { rules } from "../../api/client";
import { parseViewer } from "../../api/viewer";
import { capital, number, title } from "../../lib/format";
import { typed } from "../../lib/json";
import { useLoad } from "../../lib/load";
import { IconButton } from "../../ui/icon";
import { Card } from "../../ui/layout";
import { Await } from "../../ui/states";
import type { ViewProps } from "../game";
import { figureName } from "./board";

export const hitPoints = (piece: Piece) =>
  `${number(piece.hpMilli / 1000)} of ${number(piece.maxHpMilli / 1000)} HP`;

function Line({ attribute: { name, value, combination, sources } }: { attribute: Attribute }) {
  const parts = sources.map((part) => `${part.source}: ${part.value}`);
  return (
    <li class={sources.length > 1 ? "modified" : undefined}>
      <span>{title(name)}</span> <b>{value}</b>{" "}
      <small>{`${parts.join(" · ")} (${combination})`}</small>
    </li>
  );
}

function Attributes({ view: { match, turn, viewer }, id }: { view: ViewProps; id: string }) {
  const request = { match: match.match, turn, subject: `id:${id}`, viewer: parseViewer(viewer) };
  const loaded = useLoad((signal) => rules.inspect(request, { signal }), [turn, id, viewer]);
  return (
    <Await loaded={loaded} what="the piece's attributes">
      {({ attributes }) => (
        <ul>
          {attributes.map((attribute) => (
            <Line key={attribute.name} attribute={attribute} />
          ))}
        </ul>
      )}
    </Await>
  );
}

/** Where a piece's attributes come from. It is known by the square that it started on. */
export function Breakdown(view: ViewProps & { pinned: string }) {
  const id = view.pinned;
  const piece = typed(StateSchema, view.state).pieces.find((candidate) => candidate.id === id);
  return (
    <Card
      title={`Pinned: the piece from ${id}`}
      class="pinned"
      tools={<IconButton icon="close" label="Unpin" onClick={() => view.pin(undefined)} />}
    >
      {piece ? (
        <>
          <p>{`${capital(figureName(piece))} on ${piece.square}, with ${hitPoints(piece)}.`}</p>
          <Attributes key={id} view={view} id={id} />
        </>
      ) : (
        <p>It has been captured. Step back to see it, or click another piece.</p>
      )}
    </Card>
  );
}
