import { type Challenge, ChallengeState } from "@proto/v1/challenge_service_pb";
import { capital, wordFor } from "../lib/format";
import { Tag } from "../ui/layout";

export function ChallengeStatus({ challenge: { state } }: { challenge: Challenge }) {
  const tone = state === ChallengeState.OPEN ? "live" : undefined;
  return <Tag tone={tone}>{capital(wordFor(ChallengeState, state))}</Tag>;
}
