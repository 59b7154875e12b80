// Shows what a script can observe of JavaScript's sandbox. Its golden names its hash, so it is frozen.

const whileLoading = Math.random();

const probes = {
  keys() {
    const copy = globalThis.structuredClone({ b: 1, 10: 1, a: new Set([2, 1]), 2: 1, "-1": 1 });
    return [Object.keys(copy), [...copy.a], Object.getOwnPropertyNames(globalThis).sort().join()];
  },

  sort(ctx) {
    const cards = Array.from({ length: 20 }, (_, place) => [ctx.random("deck", 3), place]);
    const shuffled = cards.map(([, place]) => place).sort(() => Math.random() - 0.5);
    return [cards.sort((a, b) => a[0] - b[0]).map(([, place]) => place), shuffled];
  },

  numbers() {
    const names = "sin cos tan atan exp expm1 log log2 log10 cbrt sinh tanh fround".split(" ");
    const nan = new Uint8Array(new Float64Array([Math.sqrt(-1)]).buffer);
    return [
      names.map((name) => Math[name](12.34)),
      [1.1 ** 37, Math.hypot(1e-3, 7.7), Math.sin(1e22), 5e-324, 1e21, String(2n ** 70n), [...nan]],
      [(2.675).toFixed(2), (1 / 3).toString(3), (1e5 / 7).toPrecision(21), (1e6).toLocaleString()],
    ];
  },

  text: () => [
    ["straße".toUpperCase(), "e\u0301".normalize(), "é".localeCompare("z"), "a".localeCompare("B")],
    ["añb 12".search(/(?<=\p{L})\s\d/u), [...new globalThis.TextEncoder().encode("😀\ud800")]],
  ],

  dice: (ctx) => [ctx.random("die", 6), Math.random(), whileLoading, ctx.profile.scale],

  clock(ctx) {
    ctx.setTimer("late", 1500, [1]);
    ctx.setTimer("soon", 700, "all");
    ctx.retract(1);
    ctx.emit({ kind: "heal", value: 0.1 + 0.2, seat: 1, details: { share: 1 / 3 } });
    return [ctx.turn, ctx.now, ctx.sender, String(new Date()), Date.parse("2026-03-01 10:00")];
  },
};

export default {
  name: "probe",
  seats: 3,
  profile: { scale: 2 },
  init: (_, ctx) => ({ luck: ctx.random("luck", 1000) }),
  apply(state, _, action, ctx) {
    state.saw = probes[action.probe](ctx);
    const details = { text: JSON.stringify(state.saw) };
    ctx.emit({ kind: "saw", source: action.probe, details, visibleTo: "all" });
  },
  onTimer(state, name, ctx) {
    state[name] = Date.now();
    if (name === "late") ctx.finish({ ranks: [2, 1, 3], scores: [0.5, 1e9, -2] });
  },
  onLeave: (_, seat, __, ctx) => ctx.eliminate(seat),
};
