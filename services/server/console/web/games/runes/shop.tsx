import { equals } from "@bufbuild/protobuf";
import { ProfileSchema } from "@proto/runes/v1/profile_pb";
import { ActionSchema, type Shop as ShopState, type State } from "@proto/runes/v1/runes_pb";
import { type JsonObject, typed, unpack } from "../../lib/json";
import type { ViewProps } from "../game";

interface ShopItem {
  name: string;
  rule: string;
  price: number;
  /** Why it cannot be had at any price. */
  barred?: string;
  /** Each way to buy it, with its button's text. */
  ways: [string, JsonObject][];
}

function shopItems(shop: ShopState, state: State, { catalogue, profile }: ViewProps): ShopItem[] {
  const full = state.runes.length >= state.slots;
  const surcharge = full ? (typed(ProfileSchema, profile).shop?.replacePercent ?? 0) : 0;
  const runes = shop.offers.map(({ rune, price }): ShopItem => {
    const replacing = state.runes.map((worn, slot): [string, JsonObject] => [
      `Replace ${catalogue.nameOf(worn)}`,
      { buy: { rune, slot } },
    ]);
    return {
      name: catalogue.nameOf(rune),
      rule: catalogue.find(rune)?.description ?? "",
      price: price + Math.floor((price * surcharge) / 100),
      barred: shop.runeBought ? "One rune a visit." : undefined,
      ways: full ? replacing : [["Buy", { buy: { rune } }]],
    };
  });
  const staple = (name: string, rule: string, price: number, ...ways: ShopItem["ways"]) => ({
    name,
    rule,
    price,
    ways,
  });
  return [
    ...runes,
    {
      ...staple("Potion", "Restores life.", shop.potionPrice, ["Buy", { buy: { potion: {} } }]),
      barred: state.lives >= state.maxLives ? "Your lives are full." : undefined,
    },
    staple("Shield", "Absorbs 1 damage.", shop.shieldPrice, ["Buy", { buy: { shield: {} } }]),
    staple("New offers", "Restocks the runes.", shop.rerollPrice, ["Reroll", { reroll: {} }]),
  ];
}

export function Shop(props: { shop: ShopState; state: State; view: ViewProps }) {
  const { controls } = props.view;
  const legal = controls?.legal.map(({ action }) => typed(ActionSchema, unpack(action))) ?? [];
  const isLegal = (action: JsonObject) =>
    legal.some((other) => equals(ActionSchema, other, typed(ActionSchema, action)));
  const whyNot = ({ barred, price }: ShopItem) =>
    barred ??
    (price > props.state.gold
      ? `You need ${price - props.state.gold} more gold.`
      : "Not on offer now.");
  return (
    <section class="shop" aria-label="Shop">
      {shopItems(props.shop, props.state, props.view).map((item) => (
        <div key={item.name} role="group" aria-label={item.name}>
          <div class="row spread">
            <b>{item.name}</b>
            <span class="price">{item.price} gold</span>
          </div>
          <p class="quiet grow">{item.rule}</p>
          {controls &&
            item.ways.map(([text, action], i) => (
              <button
                key={i}
                disabled={!isLegal(action)}
                aria-disabled={controls.busy}
                onClick={() => controls.act(0, action)}
              >
                {text}
              </button>
            ))}
          {controls && !item.ways.some(([, action]) => isLegal(action)) && (
            <small>{whyNot(item)}</small>
          )}
        </div>
      ))}
      {controls && (
        <button
          class="primary"
          aria-disabled={controls.busy}
          onClick={() => controls.act(0, { next_floor: {} })}
        >
          Go down to the next floor
        </button>
      )}
    </section>
  );
}
