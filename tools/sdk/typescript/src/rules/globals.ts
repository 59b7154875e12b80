// While rules load and while a hook runs, `Math.random` and `Date` are as they are on the server.
// A module may keep either as it loads, so those that it finds then must serve every later hook.

interface Source {
  now: number;
  random: () => number;
}

/** What the server's engine gives before there are dice: xorshift64* from 1, less its first draw. */
function engineSequence(): () => number {
  let x = 1n;
  const next = () => {
    x ^= x >> 12n;
    x ^= BigInt.asUintN(64, x << 25n);
    x ^= x >> 27n;
    return Number(BigInt.asUintN(64, x * 0x2545f4914f6cdd1dn) >> 12n) / 2 ** 52;
  };
  next();
  return next;
}

function createGlobals() {
  let source: Source | undefined;
  const usual = { random: Math.random, now: Date.now };
  const random = () => (source ?? usual).random();
  const now = () => source?.now ?? usual.now();
  const MatchDate = new Proxy(Date, {
    apply: (target) => new target(now()).toString(),
    construct: (target, given: unknown[], newTarget) =>
      Reflect.construct(target, given.length > 0 ? given : [now()], newTarget) as Date,
    get: (target, name, receiver) =>
      name === "now" ? now : (Reflect.get(target, name, receiver) as unknown),
  });
  const loaded = new WeakSet<object>();

  /** Returns the function that puts the program's own back. */
  function enter(entered: Source): () => void {
    const outer = { source, random: Math.random, Date };
    const { constructor } = Date.prototype;
    source = entered;
    Math.random = random;
    globalThis.Date = Date.prototype.constructor = MatchDate;
    return () => {
      source = outer.source;
      Math.random = outer.random;
      globalThis.Date = outer.Date;
      Date.prototype.constructor = constructor;
    };
  }

  /** Call it before a module's first line, and what it returns after the last. */
  function beginLoad(): (rules?: unknown) => void {
    let leave = source ? undefined : enter({ now: 0, random: engineSequence() });
    const end = (rules?: unknown) => {
      if (typeof rules === "object" && rules) loaded.add(rules);
      leave?.();
      leave = undefined;
    };
    queueMicrotask(end); // The module may throw.
    return end;
  }

  return { enter, beginLoad, loaded };
}

/** Every bundle holds a copy of this file, and all share the one object that this key names. */
export const GLOBALS_KEY = "scoresheet.globals.1";

export function matchGlobals(): ReturnType<typeof createGlobals> {
  const shared = globalThis as Record<symbol, ReturnType<typeof createGlobals> | undefined>;
  return (shared[Symbol.for(GLOBALS_KEY)] ??= createGlobals());
}

export function withMatchGlobals<T>(now: number, random: () => number, hook: () => T): T {
  const leave = matchGlobals().enter({ now, random });
  try {
    return hook();
  } finally {
    leave();
  }
}

/** Rules that loaded in any other way may have kept the real dice or clock, and nothing would show it. */
export function requireLoaded(rules: object): void {
  if (matchGlobals().loaded.has(rules)) return;
  throw new TypeError(
    "the rules must be the default export of a bundle from `scoresheet-rules build`, " +
      "or come from loadRules, so that Math.random and Date are the match's",
  );
}
