import { library } from "../api/client";
import { useSession } from "../api/session";
import { unpack } from "../lib/json";
import { useLoad } from "../lib/load";
import { go, href, type Route } from "../lib/route";
import { GameChoice } from "../matches/filter";
import { PageHead } from "../ui/layout";
import { Await } from "../ui/states";
import { Editor } from "./editor";

export function ProfilesPage({ route: { query } }: { route: Route }) {
  const { games } = useSession();
  const link = query.get("shared");
  const shared = useLoad(
    async (signal) => (link ? library.openShareLink({ link }, { signal }) : undefined),
    [link],
  );
  const opened = link && !shared.loading ? shared.value : undefined;
  const game = opened?.game ?? query.get("game") ?? games[0]?.name ?? "";
  return (
    <>
      <PageHead
        title="Profiles"
        about={
          opened
            ? "This profile was shared with you. Save it to keep it."
            : "A profile is the tunable part of a game's rules."
        }
      >
        <GameChoice
          class="inline"
          value={game}
          onChange={(chosen) => go(href(["profiles"], { game: chosen }))}
        />
      </PageHead>
      {link ? (
        <Await loaded={{ ...shared, value: opened }} what="the shared profile">
          {({ name, profile }) => (
            <Editor key={link} game={game} initial={{ name, profile: unpack(profile) }} />
          )}
        </Await>
      ) : (
        <Editor key={game} game={game} />
      )}
    </>
  );
}
