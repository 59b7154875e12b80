import { useCatalogue } from "../api/catalogue";
import { replay } from "../api/client";
import { useSession } from "../api/session";
import { useLoad } from "../lib/load";
import { go, href, type Route } from "../lib/route";
import { GameChoice } from "../matches/filter";
import { PageHead, Tabs } from "../ui/layout";
import { Await, Empty, NotAllowed } from "../ui/states";
import { Choices } from "./choices";
import { Comparison } from "./comparison";
import { Turns } from "./facts";
import { Groups } from "./groups";
import { Overview } from "./overview";
import { Pairs } from "./pairs";
import { Preview } from "./preview";
import { Source, SourceHeading } from "./source";
import { type Selection, selectionOf, statsHref, useStats } from "./stats";
import { Tables } from "./tables";
import { Timeline } from "./timeline";

function Figures({ selection, query }: { selection: Selection; query: URLSearchParams }) {
  const stats = useStats(selection);
  const catalogue = useCatalogue(selection.game);
  const { view, source } = selection;
  const kinds = stats.loaded.value?.groups.flatMap((group) => group.kinds) ?? [];
  return (
    <>
      <Choices selection={selection} kinds={kinds} />
      {view === "compare" && <Timeline selection={selection} />}
      {source && <SourceHeading selection={selection} catalogue={catalogue} />}
      <Await {...stats}>
        {(answer) => (
          <Groups selection={selection} stats={answer}>
            {(own, totals, { sources, pairs }) => {
              const shared = { selection: own, totals, sources, catalogue };
              if (view === "compare") return <Comparison {...shared} />;
              if (source && !view)
                return <Source selection={own} totals={totals} stats={sources[0]} query={query} />;
              return (
                <>
                  {query.has("figure") && (
                    <Turns selection={{ ...own, source: query.get("of") ?? "" }} query={query} />
                  )}
                  {view === "pairs" ? (
                    <Pairs {...shared} pairs={pairs} />
                  ) : (
                    <Overview {...shared} />
                  )}
                </>
              );
            }}
          </Groups>
        )}
      </Await>
    </>
  );
}

function Question({ selection, query }: { selection: Selection; query: URLSearchParams }) {
  if (selection.view !== "compare" || (selection.before && selection.after)) {
    return <Figures selection={selection} query={query} />;
  }
  return (
    <>
      <Choices selection={selection} kinds={[]} />
      <Timeline selection={selection} />
      <Empty title="What is to be compared?">Choose a patch, or give the two sides above.</Empty>
    </>
  );
}

export function TelemetryPage({ route }: { route: Route }) {
  const { path, query } = route;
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
  const selection = selectionOf(query, game ?? "");
  const tab = path[1] ?? selection.view;
  const view = (id: string, name: string) => ({
    id,
    name,
    href: statsHref(selection, { view: id, source: "", kind: "" }),
  });
  const tabs = [
    view("", "Figures"),
    view("pairs", "Pairs"),
    view("compare", "Before and after"),
    { id: "tables", name: "Tables", href: href(["telemetry", "tables"], { game }) },
    { id: "preview", name: "Patch preview", href: href(["telemetry", "preview"], { game }) },
  ];
  return (
    <>
      <PageHead title="Telemetry" about="What each relic does, and what a patch would change.">
        {game && (
          <GameChoice
            class="inline"
            value={game}
            onChange={(other) => go(href(path, { game: other, view: selection.view }))}
          />
        )}
      </PageHead>
      <Tabs label="Telemetry" current={tab} tabs={may("Preview") ? tabs : tabs.slice(0, -1)} />
      <Await loaded={chosen} what="the games">
        {() => {
          if (!ruleset) return <Empty title="There is no such game">Choose one above.</Empty>;
          if (tab === "tables") return <Tables key={game} game={ruleset.name} />;
          if (tab === "preview" && !may("Preview")) return <NotAllowed />;
          return tab === "preview" ? (
            <Preview key={game} ruleset={ruleset} route={route} />
          ) : (
            <Question selection={selection} query={query} />
          );
        }}
      </Await>
    </>
  );
}
