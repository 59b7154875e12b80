// node offline.js BUNDLE MATCHES: plays matches at random with a Run, on a clock that jumps, saving
// and resuming as it goes. Writes a line for each, with its match file and its state at each turn.

import { readFileSync } from "node:fs";
import { Refusal, Run, loadRules } from "scoresheet/rules";

const [bundle, matches, terms = "{}"] = process.argv.slice(2);
const { rules, version } = await loadRules(readFileSync(bundle, "utf8"));
let [now, chance] = [Date.UTC(2026, 0, 1), 1];
const clock = () => now;
const below = (bound) => (chance = (chance * 48271) % 2147483647) % bound;

for (let match = 0; match < Number(matches); match++) {
  const own = { seed: `seed ${match}`, version, players: [`player ${match}`] };
  let run = new Run(rules, { ...JSON.parse(terms), ...own }, clock);
  const states = { 0: run.state };
  while (!run.outcome) {
    now += below(30) === 0 ? 100_000 : below(5_000);
    run.tick();
    states[run.turn] = run.state;
    const choices = [0, 1, 2, 3]
      .slice(0, rules.seats)
      .flatMap((seat) => run.legalActions(seat).map((action) => [action, seat]));
    if (run.outcome) break;
    const [action, seat] = choices[below(choices.length)];
    try {
      if (below(60) === 0) run.resign(seat);
      else run.act(below(10) === 0 ? { take: 0 } : action, seat);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    states[run.turn] = run.state;
    if (below(10) === 0) run = Run.resume(rules, run.save(), { version, clock });
  }
  console.log(JSON.stringify({ file: run.matchFile(), states, outcome: run.outcome }));
}
