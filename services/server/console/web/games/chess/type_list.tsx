// The per-type entries, a row each.

import { create } from "@bufbuild/protobuf";
import { Color, PieceType, type TypeEntry, TypeEntrySchema } from "@proto/chess/v1/chess_pb";
import { Select } from "../../ui/fields";
import { Icon } from "../../ui/icon";
import { Card } from "../../ui/layout";
import { type Editing, EntryTools } from "./editing";
import { EntryFields } from "./entry_fields";
import { typeName } from "./modifiers";
import { PieceImage } from "./pieces";
import { options } from "./value_fields";
import { PIECE_BY_LETTER } from "./view";

const COLORS = [Color.WHITE, Color.BLACK];
const PIECES = Object.values(PIECE_BY_LETTER).filter((piece) => piece !== undefined);

function Row({ editing, entry, index }: { editing: Editing; entry: TypeEntry; index: number }) {
  const { perType } = editing.profile;
  const path = `${editing.prefix}per_type[${index}]`;
  const change = (changes: Partial<TypeEntry>, field?: string) =>
    editing.edit({ perType: perType.with(index, { ...entry, ...changes }) }, field && path + field);
  return (
    <div class="entry" role="group" aria-label={typeName(entry)} data-path={path}>
      <div class="entry-head">
        <PieceImage color={entry.color} piece={entry.piece} />
        <Select
          label="Colour"
          class="unlabelled"
          value={entry.color}
          options={options(Color, COLORS, entry.color)}
          onChange={(color) => change({ color })}
        />
        <Select
          label="Piece"
          class="unlabelled"
          value={entry.piece}
          options={options(PieceType, PIECES, entry.piece)}
          onChange={(piece) => change({ piece })}
        />
        <EntryTools
          editing={editing}
          entry={entry}
          onPaste={change}
          onRemove={() => editing.edit({ perType: perType.toSpliced(index, 1) })}
        />
      </div>
      <EntryFields customNames={editing.customNames} entry={entry} path={path} onChange={change} />
    </div>
  );
}

export function TypeList({ editing }: { editing: Editing }) {
  const { perType } = editing.profile;
  const add = () => {
    const all = PIECES.flatMap((piece) => COLORS.map((color) => ({ color, piece })));
    const unused = all.find((type) => perType.every((row) => typeName(row) !== typeName(type)));
    editing.edit({ perType: [...perType, create(TypeEntrySchema, unused ?? all[0])] });
  };
  return (
    <Card
      title="By type"
      tools={
        <button onClick={add}>
          <Icon name="plus" />
          Add a row
        </button>
      }
    >
      {perType.length === 0 && (
        <p class="quiet">Add a row to modify every piece of one type and colour.</p>
      )}
      {perType.map((entry, index) => (
        <Row key={index} editing={editing} entry={entry} index={index} />
      ))}
    </Card>
  );
}
