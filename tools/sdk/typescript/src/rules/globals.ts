// While a hook runs, `Math.random` and `Date` are the match's, as they are on the server.

let matchRandom: (() => number) | undefined;
let routed = false;

/** For good, since a library may keep the `Math.random` that it finds as it loads. */
export function routeMathRandom(): void {
  if (routed) return;
  routed = true;
  const usual = Math.random;
  Math.random = () => (matchRandom ?? usual)();
}

export function withMatchGlobals<T>(now: number, random: () => number, hook: () => T): T {
  routeMathRandom();
  const outer = { matchRandom, Date };
  matchRandom = random;
  globalThis.Date = new Proxy(Date, {
    construct: (target, given: unknown[]) =>
      Reflect.construct(target, given.length > 0 ? given : [now]) as Date,
    get: (target, name) => (name === "now" ? () => now : (Reflect.get(target, name) as unknown)),
  });
  try {
    return hook();
  } finally {
    matchRandom = outer.matchRandom;
    globalThis.Date = outer.Date;
  }
}
