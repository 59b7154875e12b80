import { useCatalogue } from "../api/catalogue";
import { replay } from "../api/client";
import { useSession } from "../api/session";
import { capital, title } from "../lib/format";
import { useLoad } from "../lib/load";
import { go, href, type Route } from "../lib/route";
import { GameChoice } from "../matches/filter";
import { Checkbox, optionsOrAny, Select, TextField } from "../ui/fields";
import { PageHead, Tabs } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { Groups } from "./groups";
import { Overview } from "./overview";
import { Preview } from "./preview";
import { Source, SourceHeading } from "./source";
import { ORIGINS, type Selection, selectionOf, statsHref, useStats } from "./stats";

const RELIC_EFFECT = "relic_effect";

function Figures({ game, query }: { game: string; query: URLSearchParams }) {
  const selection = selectionOf(query, game);
  const loaded = useStats(selection);
  const catalogue = useCatalogue(game);
  const field = (name: keyof Selection) => ({
    value: selection[name],
    onChange: (value: string) => go(statsHref(selection, { [name]: value })),
  });
  const found = loaded.value?.groups.flatMap(({ kinds }) => kinds) ?? [];
  const kinds = [...new Set([selection.kind, ...found])].filter(
    (kind) => kind && kind !== RELIC_EFFECT,
  );
  return (
    <>
      <div class="card filters">
        <Select
          label="Origin"
          options={optionsOrAny([...ORIGINS.keys()], capital)}
          {...field("origin")}
        />
        <Select
          label="Kind of effect"
          options={optionsOrAny(kinds, title, title(RELIC_EFFECT))}
          {...field("kind")}
        />
        <TextField label="First day, in UTC" type="date" {...field("first_day")} />
        <TextField label="Last day" type="date" {...field("last_day")} />
        <Checkbox
          label="Blend versions, profiles and bots"
          checked={Boolean(selection.merge)}
          onChange={(merge) => go(statsHref(selection, { merge: merge ? 1 : undefined }))}
        />
      </div>
      {selection.source && <SourceHeading selection={selection} catalogue={catalogue} />}
      <Await loaded={loaded} what="the figures">
        {(stats) => (
          <Groups selection={selection} stats={stats}>
            {(own, totals, sources) =>
              selection.source ? (
                <Source selection={own} stats={sources[0]} query={query} />
              ) : (
                <Overview selection={own} totals={totals} sources={sources} catalogue={catalogue} />
              )
            }
          </Groups>
        )}
      </Await>
    </>
  );
}

export function TelemetryPage({ route: { path, query } }: { route: Route }) {
  const { games, may } = useSession();
  const named = query.get("game");
  // Unless the address names one, the game is that of the newest match to have ended.
  const chosen = useLoad(
    async (signal) => {
      if (named) return named;
      const request = { filter: { finished: true }, newestFirst: true, pageSize: 1 };
      const newest = may("ListMatches")
        ? (await replay.listMatches(request, { signal })).matches[0]
        : undefined;
      return newest?.game ?? games[0]?.name ?? "";
    },
    [named],
  );
  const game = named ?? chosen.value;
  const ruleset = games.find(({ name }) => name === game);
  const tab = path[1] ?? "";
  const tabs = [
    { id: "", name: "Figures", href: href(["telemetry"], { game }) },
    { id: "preview", name: "Patch preview", href: href(["telemetry", "preview"], { game }) },
  ];
  return (
    <>
      <PageHead title="Telemetry" about="What each relic does, and what a patch would change.">
        {game && (
          <GameChoice
            class="inline"
            value={game}
            onChange={(other) => go(href(path, { game: other }))}
          />
        )}
      </PageHead>
      <Tabs label="Telemetry" current={tab} tabs={may("Preview") ? tabs : tabs.slice(0, 1)} />
      <Await loaded={chosen} what="the games">
        {() => {
          if (!ruleset) return <Empty title="There is no such game">Choose one above.</Empty>;
          return tab === "preview" ? (
            <Preview key={game} ruleset={ruleset} />
          ) : (
            <Figures game={ruleset.name} query={query} />
          );
        }}
      </Await>
    </>
  );
}
