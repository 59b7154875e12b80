import { Empty } from "../ui/states";
import { Tree } from "../ui/values";
import { chess } from "./chess/game";
import { constructs } from "./constructs/game";
import type { Game } from "./game";
import { relics } from "./relics/game";
import { runes } from "./runes/game";

const CUSTOM_VIEWS = new Map(Object.entries({ chess, constructs, relics, runes }));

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

export const gameOf = (name: string): Game => CUSTOM_VIEWS.get(name) ?? other;

export const hasCustomView = (name: string) => CUSTOM_VIEWS.has(name);
