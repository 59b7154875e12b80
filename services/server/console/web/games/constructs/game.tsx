import {
  ActionSchema,
  type Bench,
  type ConstructState,
  Phase,
  type Pile,
  type State,
  StateSchema,
} from "@proto/constructs/v1/constructs_pb";
import type { Catalogue } from "../../api/catalogue";
import { count, title } from "../../lib/format";
import { type JsonObject, typed } from "../../lib/json";
import { Tag } from "../../ui/layout";
import { Value } from "../../ui/values";
import { Fighter } from "../fighter";
import type { Game, Guide, ViewProps } from "../game";
import { Item, ItemList, Stats } from "../parts";
import { playerIn } from "../seats";

const COLOURS = ["red", "green", "blue"] as const;

const STATS: Record<string, (construct: ConstructState) => number> = {
  Speed: (construct) => construct.speed,
  Red: (construct) => construct.power?.red ?? 0,
  Green: (construct) => construct.power?.green ?? 0,
  Blue: (construct) => construct.power?.blue ?? 0,
};

/** A cube, each face as bright as the construct's power in that colour. */
function Cube({ power }: Pick<ConstructState, "power">) {
  const faces = {
    red: "M16 2l12 7-12 7L4 9z",
    green: "M4 9l12 7v14L4 23z",
    blue: "M28 9l-12 7v14l12-7z",
  };
  const most = Math.max(1, ...COLOURS.map((colour) => power?.[colour] ?? 0));
  return (
    <>
      {COLOURS.map((colour) => (
        <path
          key={colour}
          class={colour}
          d={faces[colour]}
          opacity={0.3 + 0.7 * ((power?.[colour] ?? 0) / most) ** 3}
        />
      ))}
    </>
  );
}

interface Props<State> {
  now: State;
  before?: State;
  catalogue: Catalogue;
}

function Gear(props: { id: string; catalogue: Catalogue; note?: string; fresh?: boolean }) {
  const { id, catalogue, note } = props;
  const details = catalogue.find(id)?.details ?? [];
  const has = (colour: string) =>
    id === colour || details.some(({ name, value }) => name === colour && Number(value.value) > 0);
  return (
    <Item {...props}>
      {COLOURS.filter(has).map((colour) => (
        <i key={colour} class={`pip ${colour}`} />
      ))}
      {note && <small>{note}</small>}
    </Item>
  );
}

function Construct({ now, before, catalogue }: Props<ConstructState>) {
  const { choice } = now;
  const worn = before && [...before.skills.map(({ item }) => item), ...before.specs];
  const gear = [...now.skills, ...now.specs.map((item) => ({ item, cooldown: 0 }))];
  return (
    <Fighter
      name={`Construct ${now.number}`}
      emblem={<Cube power={now.power} />}
      life={now.life}
      maxLife={now.maxLife}
      lifeBefore={before?.life}
    >
      <Stats now={now} before={before} stats={STATS} />
      <ul class="row">
        {gear.map(({ item, cooldown }, i) => (
          <Gear
            key={i}
            id={item}
            catalogue={catalogue}
            note={cooldown ? `in ${cooldown}` : undefined}
            fresh={worn && !worn.includes(item)}
          />
        ))}
      </ul>
      <div class="row">
        {now.statuses.map(({ status, turns, debuff }, i) => (
          <Tag
            key={i}
            tone={debuff ? "bad" : "good"}
          >{`${title(status)}, ${count(turns, "turn")}`}</Tag>
        ))}
        {choice && (
          <Tag tone="warn">
            Will cast {catalogue.nameOf(choice.skill)}
            {choice.target !== undefined && ` at construct ${choice.target}`}
          </Tag>
        )}
      </div>
    </Fighter>
  );
}

function Workbench({ now: bench, before, catalogue }: Props<Bench>) {
  const piles = (now: Pile[], earlier?: Pile[]) =>
    now.map(({ item, count }) => (
      <Gear
        key={item}
        id={item}
        catalogue={catalogue}
        note={count > 1 ? `×${count}` : undefined}
        fresh={earlier && earlier.find((pile) => pile.item === item)?.count !== count}
      />
    ));
  return (
    <>
      <p>
        Coins: <Value now={bench.coins} before={before?.coins} />
      </p>
      <ItemList name="Stash">{piles(bench.stash, before?.stash)}</ItemList>
      <ItemList name="Shop">{piles(bench.shop, before?.shop)}</ItemList>
    </>
  );
}

function headline({ phase, round, duelTurn }: State): string {
  if (phase === Phase.WORKSHOP) return `Round ${round}: the workshop`;
  return phase === Phase.DUEL
    ? `Round ${round}: duel turn ${duelTurn}`
    : `Decided in round ${round}`;
}

function ConstructsView(view: ViewProps) {
  const { catalogue } = view;
  const state = typed(StateSchema, view.state);
  const before = view.before && typed(StateSchema, view.before);
  return (
    <div class="stack">
      <h2 class="headline">{headline(state)}</h2>
      <div class="teams">
        {state.teams.map((team, seat) => {
          const was = before?.teams[seat];
          return (
            <div key={seat} class="team">
              <div class="row">
                <b>{playerIn(view.match, seat)}</b>
                {team.className !== "none" && <Tag>{title(team.className)}</Tag>}
                {team.ready && state.phase !== Phase.OVER && <Tag tone="good">Ready</Tag>}
                <span class="push">
                  Wins: <Value now={team.wins} before={was?.wins} />
                </span>
              </div>
              {team.constructs.map((construct, i) => (
                <Construct
                  key={i}
                  now={construct}
                  before={was?.constructs[i]}
                  catalogue={catalogue}
                />
              ))}
              {state.phase === Phase.WORKSHOP &&
                (team.bench ? (
                  <Workbench now={team.bench} before={was?.bench} catalogue={catalogue} />
                ) : (
                  <p class="quiet">This workshop is hidden from the viewer.</p>
                ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function guide({ state, profile, controls }: ViewProps): Guide {
  const { phase, teams } = typed(StateSchema, state);
  const duels = count(Number(profile.duels_to_win), "duel");
  const aim = `The first to win ${duels} wins. A duel is won by felling the other side's three constructs.`;
  const seats = [...new Set(controls?.legal.map(({ seat }) => seat))];
  if (seats.length === 0) return { aim, next: "Wait for the other side." };
  if (phase === Phase.DUEL)
    return {
      aim,
      next: "Choose a skill for each construct. Both sides choose in secret, and the fastest acts first.",
    };
  const bare = seats
    .flatMap((seat) => teams[seat]?.constructs ?? [])
    .filter(({ skills }) => skills.length === 0);
  return {
    aim,
    next: bare.length
      ? `Equip each construct with a skill, such as Attack, or it cannot fight. Still without one: ${bare.length > 1 ? "constructs" : "construct"} ${bare.map(({ number }) => number).join(", ")}.`
      : "Combine a skill with two colours to make a stronger one, buy more, or press Ready for the duel.",
  };
}

function itemOf(action: JsonObject) {
  const { kind } = typed(ActionSchema, action);
  if (kind.case === "cast") return kind.value.skill;
  return kind.value && "item" in kind.value ? kind.value.item : undefined;
}

export const constructs: Game = {
  View: ConstructsView,
  guide,
  itemOf,
  actionGroups: { equip: "Equip", combine: "Combine three items", buy: "Buy", unequip: "Take off" },
};
