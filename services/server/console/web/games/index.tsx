import { Empty } from "../ui/states";
import { Tree } from "../ui/values";
import { chess } from "./chess/game";
import { constructs } from "./constructs/game";
import type { Game } from "./game";
import { relics } from "./relics/game";
import { runes } from "./runes/game";

const DRAWN = new Map(Object.entries({ chess, constructs, relics, runes }));

const other: Game = {
  View: ({ state, before }) =>
    Object.keys(state).length ? (
      <Tree value={state} before={before ?? state} />
    ) : (
      <Empty title="This viewer sees nothing of the state">
        Follow the timeline, or choose another viewer in the replay.
      </Empty>
    ),
};

export const gameOf = (name: string): Game => DRAWN.get(name) ?? other;

export const isDrawn = (name: string) => DRAWN.has(name);
