// The rules API in JavaScript, which runs in the engine before a script does. It is part of the
// sandbox: once that is released, nothing that a script can observe here may change.

/**
 * @typedef {Record<string, any>} Rules
 * @param {(name: string, text?: string) => string} host
 */
export default function install(host) {
  const { parse, stringify } = JSON;
  const { getPrototypeOf, keys, values } = Object;
  const { isArray } = Array;
  const { apply } = Reflect; // To spread arguments would make an iterator.

  // In the order of the host's kHooks.
  const HOOKS =
    "init apply view viewAction legalActions validate onTimer onLeave describe catalogue bot".split(
      " ",
    );
  const TAKES_CTX = HOOKS.map((name) => !/^(viewAction|validate|describe|catalogue)$/.test(name));
  const CHANGES_STATE = HOOKS.map((name) => /^(apply|onTimer|onLeave)$/.test(name));
  const { InternalError } = /** @type {any} */ (globalThis); // The engine's, for a lack of memory.
  const FAULTS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError, InternalError];
  const SENDERS = ["seat", "referee", "server"];
  const NESTING = 32;
  const ASYNC = "rules cannot be async";

  /** @type {Rules | undefined} */
  let rules;
  /** @type {unknown} */
  let profile;
  /** @type {unknown} */
  let defaultProfile; // Each call finds it as it was, since the memory is put back.

  // The host writes each call's numbers here, which is quicker than parsing them.
  const header = /** @type {Float64Array & Record<0 | 1 | 2 | 3 | 4 | 5 | 6 | 7, number>} */ (
    new Float64Array(8)
  );

  /** @param {any} value */
  function kindOf(value) {
    if (typeof value === "number" || value === undefined) return String(value);
    if (typeof value !== "object") return `a ${typeof value}`;
    if (isArray(value) && getPrototypeOf(value) === Array.prototype) return "an array";
    return `an instance of ${getPrototypeOf(value)?.constructor?.name || "a class"}`;
  }

  /**
   * The path to what JSON would lose, and what that is. In a state, `undefined` in an array counts.
   * @param {any} value
   * @param {boolean} isState
   * @param {number} depth
   * @returns {string | undefined}
   */
  function findLoss(value, isState, depth) {
    const prototype = typeof value === "object" && getPrototypeOf(value);
    const isList = prototype === Array.prototype;
    if (!isList && prototype !== Object.prototype && prototype !== null) {
      return ` is ${kindOf(value)}, which JSON would lose`;
    }
    if (depth === NESTING) return ` is more than ${NESTING} deep, or holds itself`;
    let items = values(value);
    if (isList && items.length > value.length) {
      return `[${stringify(keys(value).at(-1))}] is a property of an array, which JSON would lose`;
    }
    if (isList) items = value; // With its holes.
    for (let place = 0, count = items.length; place < count; place++) {
      const item = items[place];
      const type = typeof item;
      if (type === "number" ? item - item === 0 : type === "string" || type === "boolean") continue;
      if (item === null || (item === undefined && !(isList && isState))) continue;
      const loss = findLoss(item, isState, depth + 1);
      if (loss === undefined) continue;
      const key = isList ? place : (keys(value)[place] ?? "");
      return (isList || !/^\w+$/.test(`${key}`) ? `[${stringify(key)}]` : `.${key}`) + loss;
    }
    return undefined;
  }

  /**
   * @param {unknown} value
   * @param {string} name
   * @param {boolean} check
   */
  function toJson(value, name, check = true) {
    if (value === undefined || value === null) return "null";
    try {
      return stringify(value);
    } finally {
      // After the text is fixed, so that a replay, which skips this, gets the same.
      const loss = check && typeof value !== "string" && findLoss(value, name === "state", 0);
      // eslint-disable-next-line no-unsafe-finally -- It names the path, as stringify's does not.
      if (loss) throw new TypeError(name + loss);
    }
  }

  let returned = false;

  /** @type {typeof host} */
  const act = (name, text) => {
    if (returned) throw new TypeError("a getter in the result may not use ctx or Math.random");
    return host(name, text);
  };

  const ctx = {
    seats: 0,
    turn: 0,
    now: 0,
    sender: /** @type {string | undefined} */ (undefined),
    seat: /** @type {number | undefined} */ (undefined),
    get profile() {
      return (profile ??= parse(host("profile")));
    },
    /** @type {(stream: unknown, sides: unknown) => number} */
    random: (stream, sides) => +act("random", stringify([stream, sides])),
    /** @param {unknown} effect */
    emit: (effect) => void act("emit", toJson(effect, "effect")),
    /** @param {unknown} result */
    finish: (result) => void act("finish", toJson(result, "result")),
    reject: (message = "") => void act("reject", String(message).toWellFormed()),
    /** @type {(name: unknown, ms: unknown, visibleTo: unknown) => void} */
    setTimer: (name, ms, visibleTo) => void act("setTimer", toJson([name, ms, visibleTo], "timer")),
    /** @param {unknown} name */
    clearTimer: (name) => void act("clearTimer", stringify(name ?? null)),
    /** @param {unknown} seat */
    eliminate: (seat) => void act("eliminate", stringify(seat ?? null)),
    /** @param {unknown} turn */
    retract: (turn) => void act("retract", stringify(turn ?? null)),
  };

  /**
   * What the host is told of a throw: whether it refuses the action, its message, and its stack.
   * @param {any} error
   */
  function thrown(error) {
    const isError = error instanceof Error;
    const refuses = isError
      ? !FAULTS.some((type) => error instanceof type)
      : typeof error === "string";
    let message = isError && refuses ? error.message : show(error);
    if (/^ReferenceError: could not load module/.test(message)) {
      message += "; bundle it with `scoresheet-rules build`";
    }
    return (
      "!" + stringify([refuses, `${message}`.toWellFormed(), `${error?.stack}`.toWellFormed()])
    );
  }

  /** @param {Record<string, any>} module */
  function load(module) {
    try {
      const given = module.default;
      if (typeof given !== "object" || given === null) {
        throw new TypeError("it must `export default` an object with `name`, `init` and `apply`");
      }
      const defined = HOOKS.map((hook) => {
        if (given[hook] === undefined) return false;
        if (typeof given[hook] !== "function") throw new TypeError(`\`${hook}\` is not a function`);
        const tag = given[hook][Symbol.toStringTag];
        if (tag === "AsyncFunction") throw new TypeError(`\`${hook}\` is async, and ${ASYNC}`);
        return true;
      });
      const { name, summary, seats, profile, publicSetup } = given;
      toJson(profile, "profile");
      rules = given;
      const declared = { name, summary, seats, profile, public_setup: publicSetup };
      return stringify([declared, defined, keys(given)]);
    } catch (error) {
      return thrown(error);
    }
  }

  /** @param {string} json The hook's arguments, as a list. */
  function run(json) {
    try {
      const hook = header[0];
      const checks = header[1];
      ctx.seats = header[2];
      ctx.turn = header[3];
      ctx.now = header[4];
      ctx.seat = header[6] < 0 ? undefined : header[6];
      ctx.sender = header[6] < 0 ? SENDERS[header[5]] : undefined;
      profile = header[7] ? defaultProfile : undefined;
      returned = false;
      const given = parse(json);
      if (TAKES_CTX[hook]) given.push(ctx);
      let result = apply(rules?.[HOOKS[hook] ?? ""], rules, given);
      returned = true;

      if (result instanceof Promise) throw new TypeError(`it returned a promise, and ${ASYNC}`);
      if (CHANGES_STATE[hook]) {
        result ??= given[0];
        if (typeof result !== "object" || isArray(result)) {
          const advice = "return a new state or nothing, and throw to refuse";
          throw new TypeError(`it returned ${kindOf(result)}; ${advice}`);
        }
      }
      if (checks === 2 && profile && stringify(profile) !== stringify(parse(host("profile")))) {
        throw new TypeError("it changed ctx.profile, but only `state` is kept between calls");
      }
      return toJson(result, hook === 0 || CHANGES_STATE[hook] ? "state" : "result", checks > 0);
    } catch (error) {
      return thrown(error);
    }
  }

  /** @param {unknown} value */
  function show(value) {
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try {
      return stringify(value, (_, item) =>
        item instanceof Map || item instanceof Set ? [...item] : item,
      );
    } catch {
      return kindOf(value);
    }
  }

  /**
   * @param {any} value
   * @param {Map<unknown, unknown>} copies
   * @returns {any}
   */
  function clone(value, copies) {
    if (typeof value === "function" || typeof value === "symbol") {
      throw new TypeError(`structuredClone cannot copy ${kindOf(value)}`);
    }
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    /** @param {any} copy */
    const keep = (copy) => (copies.set(value, copy), copy);
    if (value instanceof Date) return keep(new Date(value));
    if (value instanceof RegExp) return keep(new RegExp(value));
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
      return keep(/** @type {any} */ (value).slice(0));
    }
    if (value instanceof Map) {
      const copy = keep(new Map());
      for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
      return copy;
    }
    if (value instanceof Set) {
      const copy = keep(new Set());
      for (const item of value) copy.add(clone(item, copies));
      return copy;
    }
    // Spreading defines the fields, so one that is named __proto__ stays a field.
    const copy = keep(isArray(value) ? Array.prototype.slice.call(value) : { ...value });
    for (const key of keys(value)) copy[key] = clone(copy[key], copies);
    return copy;
  }

  /** @param {unknown[]} parts */
  const print = (...parts) => void host("print", parts.map(show).join(" ").toWellFormed());

  // Libraries draw ids as they load. There are no dice yet, so they get the engine's fixed sequence.
  const unseeded = Math.random;
  Math.random = () => (rules === undefined ? unseeded() : +act("fraction"));

  Object.assign(globalThis, {
    console: { log: print, info: print, warn: print, error: print, debug: print, trace: print },
    /** @param {unknown} value */
    structuredClone: (value) => clone(value, new Map()),
    TextEncoder: class {
      encode(text = "") {
        const bytes = unescape(encodeURIComponent(String(text).toWellFormed()));
        return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
      }
    },
    TextDecoder: class {
      decode(bytes = new Uint8Array()) {
        const escaped = Array.from(new Uint8Array(bytes), (byte) =>
          byte.toString(16).padStart(2, "0"),
        );
        return decodeURIComponent(escaped.map((digits) => `%${digits}`).join(""));
      }
    },
  });

  return {
    header: header.buffer,
    load,
    /** @param {string} json */
    keepProfile: (json) => (defaultProfile = parse(json)),
    run,
    thrown,
    stack: () => new Error().stack,
  };
}
