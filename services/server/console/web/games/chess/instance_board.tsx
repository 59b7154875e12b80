// The per-instance entries, on the starting position.

import { create } from "@bufbuild/protobuf";
import { Color, InstanceEntrySchema, StateSchema } from "@proto/chess/v1/chess_pb";
import { useLayoutEffect, useState } from "preact/hooks";
import { classes } from "../../lib/format";
import { typed } from "../../lib/json";
import { shortcut } from "../../lib/keys";
import { Card } from "../../ui/layout";
import type { FormProps } from "../game";
import { Board, type Figure, figureName, FILES, inReach, type Square } from "./board";
import { type Editing, EntryTools } from "./editing";
import { EntryFields } from "./entry_fields";
import { type Modifiers, NO_MODIFIERS, pasted, phrases } from "./modifiers";
import { PIECE_BY_LETTER } from "./view";

const STANDARD = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";
const UNDRAWN = "????????/pppppppp/8/8/8/8/PPPPPPPP/????????";

/** The FEN letter on each square, with "?" where Chess960 has yet to draw. */
function startingLetters({ setup, start }: FormProps): Map<string, string> {
  // A setup that is being typed may hold anything, and the editor lists what is wrong with it.
  const [fen, chess960] = [typeof setup.fen === "string" ? setup.fen : "", setup.chess960 === true];
  const known = start ? typed(StateSchema, start).fen : fen;
  const [placement = ""] = (known || (chess960 ? UNDRAWN : STANDARD)).trim().split(" ");
  const letters = placement.replace(/\d/g, (run) => " ".repeat(Number(run))).replaceAll("/", "");
  return new Map(
    letters.split("").map((letter, i) => [`${FILES.charAt(i % 8)}${8 - (i >> 3)}`, letter]),
  );
}

function figureOf(letter = ""): Figure | undefined {
  const piece = PIECE_BY_LETTER[letter.toLowerCase()];
  if (piece === undefined) return undefined;
  return { piece, color: letter === letter.toLowerCase() ? Color.BLACK : Color.WHITE };
}

/** A square's entries. One that has none gets a blank, which the first edit adds to the profile. */
function entriesOn({ profile, prefix, edit }: Editing, square: string) {
  const { perInstance } = profile;
  const found = [...perInstance.keys()].filter((index) => perInstance[index]?.square === square);
  return (found.length ? found : [perInstance.length]).map((index) => {
    const entry = perInstance[index] ?? create(InstanceEntrySchema, { square });
    const path = `${prefix}per_instance[${index}]`;
    const remove = () => edit({ perInstance: perInstance.toSpliced(index, 1) });
    const change = (changes: Partial<Modifiers>, field?: string) => {
      const changed = { ...entry, ...changes };
      const kept = phrases(changed).length ? [changed] : [];
      edit({ perInstance: perInstance.toSpliced(index, 1, ...kept) }, field && square + field);
    };
    return { entry, path, change, remove: found.length ? remove : undefined };
  });
}

export function InstanceBoard({ editing, form }: { editing: Editing; form: FormProps }) {
  const [chosen, setChosen] = useState<string>();
  const letters = startingLetters(form);

  useLayoutEffect(() => {
    const [, prefix, index] = /^(.*)per_instance\[(\d+)]/.exec(form.jump?.path ?? "") ?? [];
    if (prefix === editing.prefix) setChosen(editing.profile.perInstance[Number(index)]?.square);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- Only a jump moves the choice.
  }, [form.jump, editing.prefix]);

  const radii = chosen
    ? entriesOn(editing, chosen).map(({ entry }) => entry.aura?.radius ?? 0)
    : [];
  const square = (name: string): Square => {
    const entries = entriesOn(editing, name);
    const onKeyDown = (event: KeyboardEvent) => {
      const key = shortcut(event);
      const all = entries.reduce<Modifiers>((sum, { entry }) => pasted(sum, entry), NO_MODIFIERS);
      if (key === "c" && phrases(all).length) editing.copy(all);
      if (key !== "v" || !editing.copied) return;
      entries[0]?.change(pasted(entries[0].entry, editing.copied));
      setChosen(name);
    };
    return {
      figure: figureOf(letters.get(name)),
      children: letters.get(name) === "?" && <b class="undrawn">?</b>,
      modifiers: entries.flatMap(({ entry }) => phrases(entry)),
      marks: classes(
        name === chosen && "chosen",
        inReach(name, chosen, Math.max(...radii)) && "aura",
      ),
      onClick: () => setChosen(name),
      onKeyDown,
    };
  };

  const figure = figureOf(letters.get(chosen ?? ""));
  return (
    <Card title="By starting square">
      <Board label="Starting squares" square={square} />
      {chosen === undefined ? (
        <p class="quiet">
          Choose a square to modify the piece that starts there, wherever it goes. Ctrl+C and Ctrl+V
          copy between squares.
        </p>
      ) : (
        entriesOn(editing, chosen).map(({ entry, path, change, remove }, i) => (
          <div
            key={`${chosen} ${i}`}
            class="entry"
            role="group"
            aria-label={`Square ${chosen}`}
            data-path={path}
          >
            <div class="entry-head">
              <b>{chosen}</b>
              <span class="quiet">{figure && figureName(figure)}</span>
              <EntryTools editing={editing} entry={entry} onPaste={change} onRemove={remove} />
            </div>
            <EntryFields
              customNames={editing.customNames}
              entry={entry}
              path={path}
              onChange={change}
            />
          </div>
        ))
      )}
    </Card>
  );
}
