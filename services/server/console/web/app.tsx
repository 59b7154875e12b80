// The frame around every page: signing in, the menu, and which page an address means.

import { Role } from "@proto/v1/role_pb";
import type { ComponentChildren, FunctionComponent } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { openSession, type Session, SessionContext, useSession } from "./api/session";
import { storedToken, storeToken } from "./api/token";
import { AuditPage } from "./audit/page";
import { ChallengePage } from "./challenges/board";
import { ChallengesPage } from "./challenges/list";
import { ExpiredLink, isExpiredLink } from "./expired_link";
import { wordFor } from "./lib/format";
import { useLoad } from "./lib/load";
import { needsToken } from "./lib/recovery";
import { amend, href, type Route, useRoute } from "./lib/route";
import { useScrollMemory } from "./lib/scroll";
import { mayDiscard } from "./lib/unsaved";
import { ReplayPage } from "./match/replay_page";
import { MatchesPage } from "./matches/page";
import { NewMatchPage } from "./play/new_match";
import { PlayPage } from "./play/page";
import { ProfilesPage } from "./profiles/page";
import { SignIn, SignInAgain } from "./sign_in";
import { TelemetryPage } from "./telemetry/page";
import { Tabs } from "./ui/layout";
import { Await, Empty, Failure, NotAllowed } from "./ui/states";

interface Section {
  id: string;
  name: string;
  /** It is in the menu if the caller may make one of these calls. */
  calls: string[];
  Page: FunctionComponent<{ route: Route }>;
  /** For an address that goes on with an id. */
  ItemPage?: FunctionComponent<{ route: Route; id: string }>;
}

const SECTIONS: Section[] = [
  {
    id: "matches",
    name: "Matches",
    calls: ["ListMatches"],
    Page: MatchesPage,
    ItemPage: ReplayPage,
  },
  { id: "play", name: "Play", calls: ["CreateMatch"], Page: NewMatchPage, ItemPage: PlayPage },
  {
    id: "challenges",
    name: "Challenges",
    calls: ["ListChallenges"],
    Page: ChallengesPage,
    ItemPage: ChallengePage,
  },
  { id: "profiles", name: "Profiles", calls: ["ValidateProfile"], Page: ProfilesPage },
  { id: "telemetry", name: "Telemetry", calls: ["QueryStats"], Page: TelemetryPage },
  { id: "audit", name: "Audit", calls: ["Verify", "ListDisputes"], Page: AuditPage },
];

/** A token for one match or one challenge has no use for a list of matches. */
function homeOf({ caller, may }: Session): string[] {
  if (caller.challenge) return ["challenges", caller.challenge];
  if (!caller.match) return [SECTIONS.find(({ calls }) => calls.some(may))?.id ?? "matches"];
  return [caller.role === Role.PLAYER ? "play" : "matches", caller.match];
}

function menuOf(session: Session) {
  const menu = SECTIONS.filter(({ calls }) => calls.some(session.may)).map(({ id, name }) => ({
    id,
    name,
    href: href([id]),
  }));
  const home = homeOf(session);
  if (session.caller.challenge)
    return [{ id: "challenges", name: "Your challenge", href: href(home) }];
  if (!session.caller.match) return menu;
  const own = { id: home[0] ?? "", name: "Your match", href: href(home) };
  return [own, ...menu.filter(({ id }) => id === "profiles")];
}

function Content({ route }: { route: Route }) {
  const { may } = useSession();
  const [error, recover] = useErrorBoundary() as [unknown, () => void];
  if (error) return <Failure error={error} retry={recover} />;
  const [name, id] = route.path;
  const section = SECTIONS.find((candidate) => candidate.id === name);
  if (!section) {
    return (
      <Empty title="There is no such page">
        Check the address, or <a href="#/">go to the start</a>.
      </Empty>
    );
  }
  const { Page, ItemPage } = section;
  if (ItemPage && id) return <ItemPage route={route} id={id} />;
  return section.calls.some(may) ? <Page route={route} /> : <NotAllowed />;
}

function Frame(props: { place: string; bar?: ComponentChildren; children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
  }, [props.place]);
  useScrollMemory(props.place);
  return (
    <>
      <header class="bar">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" />
          Scoresheet
        </a>
        {props.bar}
      </header>
      <main ref={main} tabIndex={-1}>
        {props.children}
      </main>
    </>
  );
}

function SignedIn(props: { session: Session; route: Route; signIn: (token: string) => void }) {
  const { session } = props;
  const { caller } = session;
  const route = props.route.path.length ? props.route : { ...props.route, path: homeOf(session) };
  const place = href(route.path);
  const bar = (
    <>
      <Tabs label="Sections" current={route.path[0] ?? ""} tabs={menuOf(session)} />
      {caller.hasKeys && (
        <div class="who">
          <span>{[caller.subject, wordFor(Role, caller.role)].filter(Boolean).join(" · ")}</span>
          <button onClick={() => mayDiscard() && props.signIn("")}>Sign out</button>
        </div>
      )}
    </>
  );
  return (
    <SessionContext.Provider value={session}>
      <Frame place={place} bar={bar}>
        <Content key={place} route={route} />
      </Frame>
      <SignInAgain onToken={props.signIn} />
    </SessionContext.Provider>
  );
}

export function App() {
  const route = useRoute();
  const [signIns, setSignIns] = useState(0);
  const signIn = (token: string) => {
    storeToken(token);
    setSignIns((count) => count + 1);
  };

  // An invite link brings a token, which should not stay in the address to be passed on.
  const invited = route.query.get("token");
  useLayoutEffect(() => {
    if (invited === null) return;
    signIn(invited);
    amend({ token: undefined });
  }, [invited]);

  const session = useLoad(openSession, [signIns]);
  const { value, error, loading } = session;
  if (value && !loading && invited === null) {
    return <SignedIn session={value} route={route} signIn={signIn} />;
  }
  if (isExpiredLink(error)) {
    const bar = (
      <div class="who">
        <button onClick={() => signIn("")}>Sign in</button>
      </div>
    );
    return (
      <Frame place="" bar={bar}>
        <ExpiredLink />
      </Frame>
    );
  }
  return (
    <Frame place="">
      {error !== undefined && needsToken(error) ? (
        <SignIn error={storedToken() ? error : undefined} onToken={signIn} />
      ) : (
        <Await loaded={{ ...session, value: undefined }} what="the console">
          {() => null}
        </Await>
      )}
    </Frame>
  );
}
