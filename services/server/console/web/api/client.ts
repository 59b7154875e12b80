// The API of the server that the page came from.

import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AccessService } from "@proto/v1/access_service_pb";
import { AuditService } from "@proto/v1/audit_service_pb";
import { ChallengeService } from "@proto/v1/challenge_service_pb";
import { DeterminismService } from "@proto/v1/determinism_service_pb";
import { ErrorSchema, Reason } from "@proto/v1/error_pb";
import { LibraryService } from "@proto/v1/library_service_pb";
import { LogService } from "@proto/v1/log_service_pb";
import { ReplayService } from "@proto/v1/replay_service_pb";
import { RulesService } from "@proto/v1/rules_service_pb";
import { TelemetryService } from "@proto/v1/telemetry_service_pb";
import { pause } from "../lib/load";
import { isOffline } from "../lib/recovery";
import { storedToken } from "./token";

const DATE_PRECISION_MS = 1000;
const ATTEMPTS = 4;
const RETRY_MS = 400;

let clockErrorMs = 0;

/** The time by the server's clock, which is the one that deadlines go by. */
export const serverNow = () => Date.now() + clockErrorMs;

/**
 * A reply was dated between its call's start and now, and its date is cut to the second. That
 * bounds this browser's error, and each reply moves the estimate only as far as its bounds demand.
 */
function correctClock(date: number, calledAt: number) {
  if (Number.isNaN(date)) return;
  const [least, most] = [date - Date.now(), date + DATE_PRECISION_MS - calledAt];
  clockErrorMs = Math.max(least, Math.min(most, clockErrorMs));
}

const interceptor: Interceptor = (next) => async (request) => {
  const token = storedToken();
  if (token && !request.header.has("Authorization"))
    request.header.set("Authorization", `Bearer ${token}`);
  const calledAt = Date.now();
  const response = await next(request);
  correctClock(Date.parse(response.header.get("Date") ?? ""), calledAt);
  return response;
};

const transport = createConnectTransport({
  baseUrl: new URL(".", location.href).href,
  interceptors: [interceptor],
});

export const access = createClient(AccessService, transport);
export const audit = createClient(AuditService, transport);
export const challenges = createClient(ChallengeService, transport);
export const determinism = createClient(DeterminismService, transport);
export const library = createClient(LibraryService, transport);
export const log = createClient(LogService, transport);
export const replay = createClient(ReplayService, transport);
export const rules = createClient(RulesService, transport);
export const telemetry = createClient(TelemetryService, transport);

export function reasonOf(error: unknown): Reason | undefined {
  return ConnectError.from(error).findDetails(ErrorSchema)[0]?.reason;
}

/** Whether the same call may succeed later. A stream that is cut short has the code Unknown. */
export function isTransient(error: unknown): boolean {
  const failure = ConnectError.from(error);
  const reason = reasonOf(error);
  if (reason === Reason.OVERLOADED || failure.code === Code.Unavailable) return true;
  return reason === undefined && (isOffline(error) || failure.code === Code.Unknown);
}

/** For a call that is safe to repeat. */
export async function retrying<T>(call: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let attempt = 1; ; ++attempt) {
    try {
      return await call();
    } catch (error) {
      if (attempt === ATTEMPTS || signal.aborted || !isTransient(error)) throw error;
      await pause(attempt * RETRY_MS, signal);
    }
  }
}

/** An id chosen here, so that a retry makes no second match. */
export function freshId(prefix: string): string {
  const bytes = [...crypto.getRandomValues(new Uint8Array(6))];
  return `${prefix}-${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** A message field that a successful reply always has. */
export function present<T>(field: T | undefined): T {
  if (field === undefined) throw new Error("The server's reply is incomplete. Reload the page.");
  return field;
}
