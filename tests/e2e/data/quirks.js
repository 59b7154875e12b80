// A solo game whose score depends on all that could differ between a device and the server: the order
// of keys, a sort with ties, Math.random, the date, a timer, and objects that are in two places.

export default {
  name: "quirks",
  seats: 1,
  profile: { zeal: 1.5, drops: { z: 1, a: 2, 10: 3, 9: 4 } },

  init(setup, ctx) {
    const shared = { n: 0 };
    ctx.setTimer("idle", 20_000);
    const order = Object.keys({ ...setup, ...ctx.profile.drops });
    return { total: { score: 0 }, bag: {}, order, left: shared, right: shared };
  },

  apply(state, _, action, ctx) {
    if (!action.take) throw new Error("take one");
    state.bag[`k${ctx.random("keys", 9)}`] = Math.floor(Math.random() * 3);
    const sorted = Object.entries(state.bag).sort((a, b) => a[1] - b[1]);
    const text = [sorted, state.order, Object.keys(action), new Date().toISOString()].join();
    for (const letter of text)
      state.total.score = (state.total.score * 31 + letter.charCodeAt(0)) % 1e9;
    state.total.score += ++state.left.n * ctx.profile.zeal + state.right.n / 7;
    if (ctx.turn >= 5) ctx.finish();
  },

  onTimer(state, _, ctx) {
    state.total.score += ctx.now;
    if (ctx.random("idle", 3) === 1) ctx.finish();
    else ctx.setTimer("idle", 20_000);
  },

  legalActions: () => [{ take: 1, also: 2 }],
};
