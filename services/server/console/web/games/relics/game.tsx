import {
  ActionSchema,
  type FighterState,
  Phase,
  type State,
  StateSchema,
} from "@proto/relics/v1/relics_pb";
import { count, title, words } from "../../lib/format";
import { type JsonObject, typed } from "../../lib/json";
import { Tag } from "../../ui/layout";
import { Value } from "../../ui/values";
import { Fighter } from "../fighter";
import type { Game, Guide, ViewProps } from "../game";
import { Item, ItemList, Stats } from "../parts";

const HELMET = (
  <path
    class="ally"
    fill-rule="evenodd"
    d="M16 3C9 3 6 8 6 14v11l7 4V18l-4-2v-3l7 2 7-2v3l-4 2v11l7-4V14c0-6-3-11-10-11z"
  />
);
const HORNS = (
  <path
    class="foe"
    fill-rule="evenodd"
    d="M4 3c0 5 1 8 3 10-1 7 2 13 5 16l2-4 2 3 2-3 2 4c3-3 6-9 5-16 2-2 3-5 3-10l-7 6c-3-1-7-1-10 0zM10 15l5 3-4 2zM22 15l-5 3 4 2z"
  />
);

const STATS: Record<string, (fighter: FighterState) => number> = {
  Shield: (fighter) => fighter.shield,
  Attack: (fighter) => fighter.atk,
  Defence: (fighter) => fighter.def,
  "Crit %": (fighter) => fighter.critPercent,
  "Dodge %": (fighter) => fighter.dodgePercent,
};

function Team({ side, state, before }: { side: "party" | "foes"; state: State; before?: State }) {
  // Foes of different battles may share an id.
  const earlier = side === "party" || before?.battle === state.battle ? before?.[side] : undefined;
  return (
    <div class="team">
      <h3>{side === "party" ? "Party" : "Foes"}</h3>
      {state[side].length === 0 && <p class="quiet">They appear when the battle starts.</p>}
      {state[side].map((fighter) => {
        const was = earlier?.find(({ id }) => id === fighter.id);
        const cooling = state.phase === Phase.BATTLE && fighter.prismReadyAtTurn > state.battleTurn;
        return (
          <Fighter
            key={fighter.id}
            name={title(fighter.id)}
            emblem={side === "party" ? HELMET : HORNS}
            life={fighter.hp}
            maxLife={fighter.maxHp}
            lifeBefore={was?.hp}
            shield={fighter.shield}
            tag={fighter.id === state.nextToAct ? "Next" : undefined}
          >
            <Stats now={fighter} before={was} stats={STATS} />
            <div class="row">
              {fighter.mitigationPercent > 0 && (
                <Tag tone="good">{fighter.mitigationPercent}% mitigation</Tag>
              )}
              {cooling && <Tag>Prism ready on battle turn {fighter.prismReadyAtTurn}</Tag>}
            </div>
          </Fighter>
        );
      })}
    </div>
  );
}

function headline({ phase, battle, battleTurn }: State): string {
  if (phase === Phase.BATTLE) return `Battle ${battle}, after ${count(battleTurn, "battle turn")}`;
  if (phase === Phase.CAMP) return `In camp, before battle ${battle + 1}`;
  return phase === Phase.WON ? "The run is won" : `The run is lost, in battle ${battle}`;
}

function RelicsView(view: ViewProps) {
  const state = typed(StateSchema, view.state);
  const before = view.before && typed(StateSchema, view.before);
  return (
    <div class="stack">
      <h2 class="headline">{headline(state)}</h2>
      <ItemList name="Relics">
        {state.relics.map(({ id, stacks }) => {
          const was = before?.relics.find((held) => held.id === id);
          return (
            <Item key={id} id={id} catalogue={view.catalogue} fresh={before && !was}>
              <small>
                ×<Value now={stacks} before={was?.stacks} />
              </small>
            </Item>
          );
        })}
      </ItemList>
      {state.offers.length > 0 && (
        <ItemList name="On offer">
          {state.offers.map((id) => (
            <Item key={id} id={id} catalogue={view.catalogue} />
          ))}
        </ItemList>
      )}
      <div class="teams">
        <Team side="party" state={state} before={before} />
        <Team side="foes" state={state} before={before} />
      </div>
    </div>
  );
}

function guide(view: ViewProps): Guide {
  const { phase, offers, party, nextToAct } = typed(StateSchema, view.state);
  // The battles to come are secret, so only the usual number can be told.
  const aim =
    "Win every battle: a standard run has five. Nothing heals, and the run is lost if the whole party falls.";
  if (phase === Phase.BATTLE) {
    const ours = party.some(({ id }) => id === nextToAct);
    return {
      aim,
      next: ours
        ? `Choose whom ${title(nextToAct)} attacks.`
        : `It is ${title(nextToAct)}'s turn: let it attack.`,
    };
  }
  return {
    aim,
    next: offers.length
      ? "Pick a relic, which helps for the rest of the run."
      : "Start the next battle.",
  };
}

function itemOf(action: JsonObject) {
  const { kind } = typed(ActionSchema, action);
  return kind.case === "pickRelic" ? kind.value.relic : undefined;
}

export const relics: Game = {
  View: RelicsView,
  guide,
  itemOf,
  reword: (line) => line.replace(/\b[a-z]+_\d+\b/g, words),
  setupExample: '{"relics": {"safeguard_prism": 2}}',
};
