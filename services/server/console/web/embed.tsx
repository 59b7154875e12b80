// The console in another site's frame: one replay, with nothing that a hidden click could change.

import { openSession, SessionContext } from "./api/session";
import { ExpiredLink, isExpiredLink } from "./expired_link";
import { useLoad } from "./lib/load";
import { useRoute } from "./lib/route";
import { ReplayPage } from "./match/replay_page";
import { Await, Empty } from "./ui/states";

export function Embed() {
  const route = useRoute();
  const [section, id] = route.path;
  const session = useLoad(openSession, [route.query.get("token")]);
  return (
    <main class="embedded">
      {isExpiredLink(session.error) ? (
        <ExpiredLink />
      ) : section === "matches" && id ? (
        <Await loaded={session} what="the replay">
          {(value) => (
            <SessionContext.Provider value={{ ...value, referees: false, may: () => false }}>
              <ReplayPage key={id} route={route} id={id} />
            </SessionContext.Provider>
          )}
        </Await>
      ) : (
        <Empty title="Only a replay can be embedded">Its address ends in #/matches/ID.</Empty>
      )}
    </main>
  );
}
