import { equals } from "@bufbuild/protobuf";
import { ActionSchema, type Shop as ShopState, type State } from "@proto/runes/v1/runes_pb";
import type { Catalogue } from "../../api/catalogue";
import { type JsonObject, typed, unpack } from "../../lib/json";
import type { Controls } from "../game";

interface ShopItem {
  name: string;
  rule: string;
  price: number;
  /** Each way to buy it, with its button's text. */
  ways: [string, JsonObject][];
}

function shopItems(shop: ShopState, state: State, catalogue: Catalogue): ShopItem[] {
  const runes = shop.offers.map(({ rune, price }): ShopItem => {
    const replacing = state.runes.map((worn, slot): [string, JsonObject] => [
      `Replace ${catalogue.nameOf(worn)}`,
      { buy: { rune, slot } },
    ]);
    return {
      name: catalogue.nameOf(rune),
      rule: catalogue.find(rune)?.description ?? "",
      price,
      ways: state.runes.length < state.slots ? [["Buy", { buy: { rune } }]] : replacing,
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
    staple("Potion", "Restores life.", shop.potionPrice, ["Buy", { buy: { potion: {} } }]),
    staple("Shield", "Absorbs 1 damage.", shop.shieldPrice, ["Buy", { buy: { shield: {} } }]),
    staple("New offers", "Restocks the runes.", shop.rerollPrice, ["Reroll", { reroll: {} }]),
  ];
}

export function Shop(props: {
  shop: ShopState;
  state: State;
  catalogue: Catalogue;
  controls?: Controls;
}) {
  const { controls } = props;
  const legal = controls?.legal.map(({ action }) => typed(ActionSchema, unpack(action))) ?? [];
  const isLegal = (action: JsonObject) =>
    legal.some((other) => equals(ActionSchema, other, typed(ActionSchema, action)));
  return (
    <section class="shop" aria-label="Shop">
      {shopItems(props.shop, props.state, props.catalogue).map(({ name, rule, price, ways }) => (
        <div key={name} role="group" aria-label={name}>
          <div class="row spread">
            <b>{name}</b>
            <span class="price">{price} gold</span>
          </div>
          <p class="quiet grow">{rule}</p>
          {controls &&
            ways.map(([text, action], i) => (
              <button key={i} disabled={!isLegal(action)} onClick={() => controls.act(0, action)}>
                {text}
              </button>
            ))}
        </div>
      ))}
      {controls && (
        <button class="primary" onClick={() => controls.act(0, { next_floor: {} })}>
          Go down to the next floor
        </button>
      )}
    </section>
  );
}
