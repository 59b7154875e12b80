import type { ExplainTurnResponse } from "@proto/v1/audit_service_pb";
import type { Match } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import type { Catalogue } from "../api/catalogue";
import { Checkbox } from "../ui/fields";
import { Card } from "../ui/layout";
import { Effects } from "./effects";
import { MatchResult, seatName, withNames } from "./words";

export function Explanation(props: {
  match: Match;
  explanation: ExplainTurnResponse;
  catalogue: Catalogue;
  /** The later turn that takes this one back. */
  undoneAt?: number;
}) {
  const { match, explanation, catalogue, undoneAt } = props;
  const [details, setDetails] = useState(false);
  const { event, effects, idle, outcome, swappedAtTurn } = explanation;
  const nameOf = (seat: number) => seatName(match, seat);
  return (
    <Card
      title="What happened"
      class="explanation"
      tools={<Checkbox label="Details" class="quiet" checked={details} onChange={setDetails} />}
    >
      {explanation.before.map(({ sequence, description }) => (
        <p key={sequence} class="quiet">
          Before it: {withNames(match, description)}
        </p>
      ))}
      <p class="action">
        {event && match.seats > 1 && (
          <small>{event.body.case === "timer" ? "The clock" : nameOf(event.seat)}</small>
        )}
        {event
          ? withNames(match, event.description) || "An action hidden from this viewer"
          : "The match begins"}
      </p>
      {effects.length > 0 ? (
        <div class="scrolls" tabIndex={0}>
          <Effects match={match} catalogue={catalogue} effects={effects} details={details} />
        </div>
      ) : (
        <p class="quiet">No rule had anything to add.</p>
      )}
      {undoneAt !== undefined && (
        <p class="notice warn">Turn {undoneAt} takes this turn back, so it counts in no figure.</p>
      )}
      {outcome && (
        <div class="notice">
          <MatchResult match={match} outcome={outcome} />
        </div>
      )}
      {swappedAtTurn !== undefined && (
        <p class="quiet">
          Played under the profile that was swapped in after turn {swappedAtTurn}.
        </p>
      )}
      {idle.length > 0 && (
        <details>
          <summary>Held, but with no effect here ({idle.length + explanation.idleOmitted})</summary>
          {idle.map(({ source, seat, rule }) => (
            <p key={`${source} ${seat}`}>
              <b>{catalogue.nameOf(source)}</b>
              {match.seats > 1 && ` (${nameOf(seat)})`} <span class="quiet">{rule}</span>
            </p>
          ))}
        </details>
      )}
    </Card>
  );
}
