// Who is signed in, and which games the server has.

import type { GetCallerResponse } from "@proto/v1/access_service_pb";
import { Role } from "@proto/v1/role_pb";
import type { Ruleset } from "@proto/v1/rules_service_pb";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { access, present, rules } from "./client";

export interface Session {
  caller: GetCallerResponse;
  /** The newest version of each game. */
  games: Ruleset[];
  may: (method: string) => boolean;
  /** Whether it sees live matches' secrets. */
  audits: boolean;
  /** Whether it may send the referee's events, and so act for any seat. */
  referees: boolean;
}

const REFEREES = [Role.OWNER, Role.ADMIN, Role.BACKEND];

export async function openSession(signal: AbortSignal): Promise<Session> {
  const caller = await access.getCaller({}, { signal });
  const { rulesets } = await rules.listRulesets({}, { signal });
  const referees = REFEREES.includes(caller.role);
  return {
    caller,
    games: [...new Map(rulesets.map((ruleset) => [ruleset.name, ruleset])).values()],
    may: (method) => caller.methods.includes(method),
    audits: referees || caller.role === Role.SUPPORT,
    referees,
  };
}

export const SessionContext = createContext<Session | undefined>(undefined);

export const useSession = () => present(useContext(SessionContext));
