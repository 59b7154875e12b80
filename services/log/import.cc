#include "services/log/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "engine/core/additive.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/base/secrets.h"
#include "services/matches/challenges/board.h"
#include "services/matches/dispute_counts.h"
#include "services/matches/playback.h"
#include "services/matches/write/reports.h"

namespace scoresheet {
namespace {

absl::Status CheckImportMayChange(const MatchRecord& match) {
  if (!match.witnessed()) return absl::OkStatus();
  return Refuse(v1::REASON_MATCH_CONFLICT,
                "match {} is live: an import cannot add what the server did not witness",
                Quote(match.id));
}

// Voids a match that is being imported, as a verdict did in the store that it comes from.
absl::Status DraftImportedVoid(Draft& draft, bool allowed) {
  const MatchRecord& match = draft.match()->record;
  if (match.summary.voided()) return absl::OkStatus();
  if (!match.finished()) return Invalid("voided: the match has not ended");
  RETURN_IF_ERROR(CheckImportMayChange(match));
  if (!allowed) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "voided: only an admin's import may void match {}, which is already stored",
                  Quote(match.id));
  }
  ASSIGN_OR_RETURN(DisputeCounts dispute_counts,
                   DisputeCounts::Read(draft.repository().store(), match.id));
  dispute_counts.counts.set_voided_elsewhere(true);
  draft.Require(dispute_counts.as_read);
  draft.Write({dispute_counts.as_read.table, dispute_counts.as_read.key,
               dispute_counts.counts.SerializeAsString()});
  draft.MarkVoided();
  if (match.header.challenge().empty()) return absl::OkStatus();
  return VoidOnBoard(draft.repository().store(), match.id, draft.transaction());
}

using google::protobuf::util::TimeUtil;

// Of an event, or of a match's start.
absl::StatusOr<Time> ImportedTime(const auto& request, Time before) {
  if (!request.has_at()) return before;
  const google::protobuf::Timestamp& at = request.at();
  if (at.seconds() < TimeUtil::kTimestampMinSeconds ||
      at.seconds() > TimeUtil::kTimestampMaxSeconds || at.nanos() < 0 || at.nanos() > 999'999'999) {
    return Invalid("at: the time is out of range");
  }
  return Time(TimeUtil::TimestampToMilliseconds(at));
}

// Senders' clocks differ, so an event a little earlier than the one before takes that one's time.
Time WithoutSkew(Time at_ms, const Fold& fold) {
  constexpr int64_t kMostSkewMs = 5'000;
  const Time last_ms = std::max(fold.tally().last_at_ms(), fold.clock().at_ms());
  return at_ms && last_ms && *last_ms - *at_ms <= kMostSkewMs ? std::max(at_ms, last_ms) : at_ms;
}

absl::Status CheckNotAhead(const auto& request, Time at_ms, int64_t now_ms) {
  if (!request.has_at() || at_ms <= now_ms + limits::kClockSkewMs) return absl::OkStatus();
  return Invalid("at: {} lies in the future; the server's time is {}",
                 TimeUtil::ToString(request.at()),
                 TimeUtil::ToString(TimeUtil::SecondsToTimestamp(now_ms / 1000)));
}

// What a derived id covers must never change, or a file that is imported again would be a new
// match.
std::string IdentifyingBytes(v1::NewEvent event) {
  if (event.seat() == 0) event.clear_seat();
  if (event.has_end()) event.mutable_end()->clear_no_winner();
  return CanonicalBytes(event);
}

std::string IdentifyingBytes(v1::MatchSpec spec) {
  if (spec.version() == kNewestVersion) spec.clear_version();
  spec.clear_reveal();
  spec.clear_from_pgn();
  spec.clear_public_labels();
  return CanonicalBytes(spec);
}

// The match was played under some version, and the newest would only be a guess.
absl::Status CheckVersionIsKnown(const Registry& registry, const v1::MatchSpec& spec) {
  if (!spec.version().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const size_t versions, registry.CountVersions(spec.game()));
  if (versions <= 1) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Ruleset* newest, registry.Find(spec.game()));
  if (dynamic_cast<const AdditiveRuleset*>(newest) != nullptr) return absl::OkStatus();
  return Invalid(
      R"(version: {} has {} versions; give the one that the match was played under, or "{}")",
      spec.game(), versions, kNewestVersion);
}

v1::Origin OriginOf(const v1::ImportedMatch& match) {
  if (match.has_parent()) return v1::ORIGIN_FORKED;
  return match.simulated() ? v1::ORIGIN_SIMULATED : v1::ORIGIN_IMPORTED;
}

absl::Status CreateImported(Draft& draft, const v1::ImportedMatch& match) {
  RETURN_IF_ERROR(CheckVersionIsKnown(draft.repository().registry(), match.spec()));
  ASSIGN_OR_RETURN(const Time start_ms, ImportedTime(match, {}));
  RETURN_IF_ERROR(CheckNotAhead(match, start_ms, draft.now_ms()));
  if (!match.has_parent()) return draft.CreateOrConfirm(match.spec(), OriginOf(match), start_ms);

  v1::ForkPoint parent = match.parent();
  if (match.simulated()) return Invalid("simulated: a match cannot be both that and a fork");
  if (parent.match().empty()) return Invalid("parent.match: an id is required");
  RETURN_IF_ERROR(CheckLimit("a fork", parent.open_ancestors().size(), limits::kOpenAncestors,
                             "ancestors that are open"));
  RETURN_IF_ERROR(Within("parent", CheckMatchId(parent.match())));
  for (const std::string& id : parent.open_ancestors()) {
    RETURN_IF_ERROR(Within("parent", CheckMatchId(id)));
  }
  for (const v1::Resumption& resumption : parent.resumptions()) {
    if (resumption.at_ms() <= draft.now_ms() + limits::kClockSkewMs) continue;
    return Invalid("parent.resumptions: {} lies in the future", resumption.at_ms());
  }
  parent.set_imported(true);
  return draft.CreateFork(match.spec(), parent, start_ms);
}

// A broadcast's tags change as its game goes on, and the match keeps those that it began with.
absl::StatusOr<v1::MatchSpec> WithStoredLabels(const Draft& draft, v1::MatchSpec spec) {
  ASSIGN_OR_RETURN(const Identities stored, draft.repository().IdentitiesOf(draft.match()->record));
  v1::Match shown;
  ShowIdentities(stored, /*private_labels=*/true, shown);
  *spec.mutable_labels() = shown.labels();
  *spec.mutable_public_labels() = shown.public_labels();
  return spec;
}

// A header never changes, so a mark that the stored match lacks cannot be added.
absl::Status ConfirmImported(Draft& draft, const v1::ImportedMatch& match) {
  const v1::Origin origin = OriginOf(match);
  ASSIGN_OR_RETURN(const Time start_ms, ImportedTime(match, {}));
  if (match.spec().from_pgn() && draft.match()->record.header.from_pgn()) {
    ASSIGN_OR_RETURN(const v1::MatchSpec spec, WithStoredLabels(draft, match.spec()));
    RETURN_IF_ERROR(draft.CreateOrConfirm(spec, origin, start_ms));
  } else {
    RETURN_IF_ERROR(draft.CreateOrConfirm(match.spec(), origin, start_ms));
  }
  if (origin == v1::ORIGIN_IMPORTED || origin == draft.match()->record.header.origin()) {
    return absl::OkStatus();
  }
  return Refuse(v1::REASON_MATCH_CONFLICT, "match {} is already stored, and not as {}",
                Quote(draft.id()), match.has_parent() ? "a fork" : "simulated");
}

// Takes a match's events in turn: those that are stored must be the same, and the rest are added.
class Reconciler {
 public:
  static absl::StatusOr<Reconciler> Start(Draft& draft, const v1::MatchSpec& spec) {
    Reconciler reconciler(draft, spec.has_seed() || spec.has_raw_seed());
    if (reconciler.stored_events_ > 0) {
      ASSIGN_OR_RETURN(reconciler.past_,
                       Playback::FromStart(draft.repository(), draft.match()->record));
    }
    return reconciler;
  }

  // The state after the events taken so far.
  const Fold& fold() const { return comparing() ? past_->fold() : draft_.match()->fold; }

  // The turn at which the last event that it was given was judged.
  uint32_t turn_before() const { return turn_before_; }

  // The event lasts until the next call.
  absl::StatusOr<const Event*> Take(const v1::NewEvent& request) {
    const absl::Status caught_up = CatchUp(request);
    turn_before_ = fold().turn();
    RETURN_IF_ERROR(caught_up);
    const absl::StatusOr<const Event*> taken = comparing() ? Compare(request) : Add(request);
    if (!taken.ok())
      return last_put_in_.empty() ? taken.status() : Within(last_put_in_, taken.status());
    const Event* event = *taken;
    last_put_in_.clear();
    if (request.number() == 0 || request.number() == event->number) return event;
    return Invalid("number: this is its sender's event {}, not {}", event->number,
                   request.number());
  }

  // Passes or logs the timers that follow the upload's last event, until one of them ends the
  // match.
  absl::Status RunOutTheClock() {
    while (!fold().clock().timers().empty()) {
      if (comparing()) {
        ASSIGN_OR_RETURN(const Event* stored, past_->Peek(stored_events_));
        if (!IsTimer(stored->kind)) break;
        RETURN_IF_ERROR(past_->Advance(stored_events_).status());
        continue;
      }
      RETURN_IF_ERROR(CheckImportMayChange(draft_.match()->record));
      if (fold().clock().DueBy(draft_.now_ms() + limits::kClockSkewMs) == nullptr) break;
      RETURN_IF_ERROR(PutInTimer());
    }
    return absl::OkStatus();
  }

 private:
  Reconciler(Draft& draft, bool seeded)
      : draft_(draft), seeded_(seeded), stored_events_(draft.match()->record.events) {}

  bool comparing() const { return past_ && past_->events() < stored_events_; }

  // Passes or logs the timers that come before `request`, and that the upload leaves out.
  absl::Status CatchUp(const v1::NewEvent& request) {
    const MatchClock* clock = &fold().clock();
    for (; !clock->timers().empty(); clock = &fold().clock()) {
      const Timer& next = clock->timers().front();
      if (request.has_timer() && request.timer().name() == next.name) break;
      if (comparing()) {
        ASSIGN_OR_RETURN(const Event* stored, past_->Peek(stored_events_));
        if (!IsTimer(stored->kind)) break;
        RETURN_IF_ERROR(past_->Advance(stored_events_).status());
        continue;
      }
      ASSIGN_OR_RETURN(const Time at_ms, TimeOf(request));
      if (clock->DueBy(at_ms) == nullptr) break;
      RETURN_IF_ERROR(PutInTimer());
    }
    return absl::OkStatus();
  }

  // Logs the next timer, at its due time.
  absl::Status PutInTimer() {
    const MatchClock& clock = fold().clock();
    const Timer& next = clock.timers().front();
    if (++timers_put_in_ > limits::kTimersPutIn) {
      return Refuse(v1::REASON_LIMIT_EXCEEDED,
                    "an import may leave out at most {} timers; timer {} is due yet again",
                    limits::kTimersPutIn, Quote(next.name));
    }
    const int64_t due_ms = *std::max(clock.DueAt(next), clock.at_ms());
    last_put_in_ = fmt::format("after timer {} came due at {}", Quote(next.name),
                               TimeUtil::ToString(TimeUtil::MillisecondsToTimestamp(due_ms)));
    RETURN_IF_ERROR(draft_.FireTimer(due_ms));
    return CheckSeed();
  }

  // The time of an event that is to be added. A timer that gives none fired when it was due.
  absl::StatusOr<Time> TimeOf(const v1::NewEvent& request) const {
    RETURN_IF_ERROR(CheckImportMayChange(draft_.match()->record));
    const MatchClock& clock = fold().clock();
    Time usual = fold().tally().last_at_ms();
    if (usual) usual = std::max(usual, clock.at_ms());
    if (const Timer* timer = clock.Find(request.timer().name()); timer != nullptr && usual) {
      usual = std::max(usual, clock.DueAt(*timer));
    }
    ASSIGN_OR_RETURN(const Time at_ms, ImportedTime(request, usual));
    RETURN_IF_ERROR(CheckNotAhead(request, at_ms, draft_.now_ms()));
    return request.has_at() ? WithoutSkew(at_ms, fold()) : at_ms;
  }

  absl::Status CheckSeed() const {
    if (seeded_ || !fold().drew()) return absl::OkStatus();
    return Invalid(
        "seed: the rules of {} draw at random, so give the seed that the match was played with",
        fold().ruleset().info().name);
  }

  absl::StatusOr<const Event*> Compare(const v1::NewEvent& request) {
    const absl::StatusOr<Event> event = past_->fold().Resolve(request);
    ASSIGN_OR_RETURN(Time at_ms, ImportedTime(request, {}));
    at_ms = WithoutSkew(at_ms, past_->fold());
    ASSIGN_OR_RETURN(const Event* stored, past_->Advance(stored_events_));
    const bool same = event.ok() && event->SameContent(*stored);
    if (same && (!at_ms || at_ms == stored->at_ms)) return stored;
    return Refuse(v1::REASON_MATCH_CONFLICT, "match {} is already stored with another {}event {}",
                  Quote(draft_.id()), same ? "time for " : "", stored->sequence);
  }

  absl::StatusOr<const Event*> Add(const v1::NewEvent& request) {
    ASSIGN_OR_RETURN(const Time at_ms, TimeOf(request));
    absl::StatusOr<const Event*> added = draft_.Add(request, at_ms);
    // Also in place of a refusal by the rules, which the wrong dice may have caused.
    if (request.has_action() || fold().turn() > turn_before_) RETURN_IF_ERROR(CheckSeed());
    return added;
  }

  Draft& draft_;
  bool seeded_;
  uint32_t stored_events_;
  uint32_t turn_before_ = 0;
  size_t timers_put_in_ = 0;
  std::string last_put_in_;  // The upload does not show it, so a refusal right after it must.
  std::optional<Playback> past_;
};

v1::NewEvent ResultEvent(const v1::ImportedMatch& match, const MatchRecord& stored) {
  v1::NewEvent event;
  event.set_sender(v1::SENDER_REFEREE);
  v1::Ending& ending = *event.mutable_end() = match.result();
  // Copies of a PGN game differ in whether they say why it ended.
  if (match.spec().from_pgn() && stored.finished()) {
    ending.set_reason(stored.summary.outcome().reason());
  }
  if (ending.reason() == v1::END_REASON_RESIGNED && stored.header.seats() == 2 &&
      ending.winners_size() == 1) {
    event.set_seat(ending.winners(0) == 0 ? 1 : 0);
  }
  return event;
}

// `turns` has the turn at the start, and after each of the upload's events.
absl::Status AddReport(v1::ViewReport report, const std::vector<uint32_t>& turns,
                       ReportWriter& reports) {
  if (report.after_events() >= turns.size()) {
    return Invalid("reports: one is after event {}, but the upload has {}", report.after_events(),
                   turns.size() - 1);
  }
  if (report.has_after_events()) report.set_turn(turns[report.after_events()]);
  report.clear_after_events();
  return reports.Add(report);
}

}  // namespace

absl::StatusOr<std::string> LoadIdKey(Store& store) {
  const std::string name = "match-id-key";
  ASSIGN_OR_RETURN(const auto stored, store.Get(Table::kSecrets, name));
  if (stored) return *stored;
  std::string key = SecureRandomBytes(32);
  const absl::Status status =
      store.CommitAndWait({.conditions = {{Table::kSecrets, name, std::nullopt}},
                           .writes = {{Table::kSecrets, name, key}}});
  if (IsConflict(status)) return LoadIdKey(store);  // Another server made it first.
  RETURN_IF_ERROR(status);
  return key;
}

std::string ImportedId(const Upload& upload, std::string_view id_key) {
  const v1::ImportedMatch& match = upload.match();
  if (!match.spec().match().empty()) return match.spec().match();
  ByteWriter content;
  content(IdentifyingBytes(match.spec()), CanonicalBytes(match.result()), match.simulated());
  if (match.has_parent()) content(match.parent().match(), match.parent().turn());
  if (match.has_at()) content(CanonicalBytes(match.at()));
  const auto add = [&content](const v1::NewEvent& event) {
    content(event.has_action());
    if (event.has_action()) {
      // Nearly every event is an action, and reflection would double the cost of an import.
      content(event.seat(), event.sender(), event.at().seconds(), event.at().nanos(),
              event.action().proto(), event.action().json());
    } else {
      content(IdentifyingBytes(event));
    }
    return absl::OkStatus();
  };
  upload.ForEachEvent(add).IgnoreError();  // The import itself would fail alike.
  return MatchIdFrom(AsBytes(HmacSha256(id_key, content.bytes())));
}

std::string RunId(const Upload& run, const Ruleset& rules, std::string_view id_key) {
  ByteWriter content;
  content(IdentifyingBytes(run.match().spec()), run.match().challenge(),
          CanonicalBytes(run.match().at()));
  const auto add = [&](const v1::NewEvent& event) -> absl::Status {
    content(CanonicalBytes(event.at()), event.seat(), event.has_action());
    if (!event.has_action()) return absl::OkStatus();  // It can only resign.
    ASSIGN_OR_RETURN(const MessagePtr action, ReadPayload(event.action(), *rules.info().action,
                                                          "action", limits::kActionBytes));
    content(CanonicalBytes(*action));
    return absl::OkStatus();
  };
  content(run.ForEachEvent(add).ok());  // If not, the import itself will fail alike.
  return MatchIdFrom(AsBytes(HmacSha256(id_key, content.bytes())));
}

absl::Status DraftImport(Draft& draft, const Upload& upload, Role role, v1::ImportResult& result,
                         absl::FunctionRef<void(const Event&)> on_event) {
  const v1::ImportedMatch& match = upload.match();
  const bool is_new = draft.match() == nullptr;
  RETURN_IF_ERROR(is_new ? CreateImported(draft, match) : ConfirmImported(draft, match));
  ASSIGN_OR_RETURN(Reconciler reconciler, Reconciler::Start(draft, match.spec()));
  ReportWriter reports(draft, ReportWriter::OnConflict::kIgnore);
  std::vector<uint32_t> turns = {0};
  RETURN_IF_ERROR(upload.ForEachEvent([&](const v1::NewEvent& event) {
    const absl::StatusOr<const Event*> taken = reconciler.Take(event);
    absl::Status status =
        taken.ok() ? reports.Add(event, reconciler.fold().turn()) : taken.status();
    if (!status.ok()) {
      result.set_turns(reconciler.turn_before());
      return AtEvent(turns.size() - 1, status);
    }
    on_event(**taken);
    turns.push_back(reconciler.fold().turn());
    return status;
  }));
  RETURN_IF_ERROR(upload.ForEachReport(
      [&](const v1::ViewReport& report) { return AddReport(report, turns, reports); }));
  reports.Finish();
  if (match.has_result() && !reconciler.fold().finished()) {
    const v1::NewEvent ending = ResultEvent(match, draft.match()->record);
    RETURN_IF_ERROR(Within("result", reconciler.Take(ending).status()));
  }
  if (match.expect().finished()) RETURN_IF_ERROR(reconciler.RunOutTheClock());
  if (match.challenge().empty())
    RETURN_IF_ERROR(CheckExpectation(match.expect(), reconciler.fold()));
  if (match.voided()) RETURN_IF_ERROR(DraftImportedVoid(draft, is_new || role != Role::kBackend));

  const MatchRecord& record = draft.match()->record;
  result.Clear();  // The job may be drafted again.
  result.set_match(record.id);
  result.set_turns(record.turns);
  result.set_events(record.events);
  if (record.finished()) *result.mutable_outcome() = record.summary.outcome();
  result.set_duplicate(draft.empty());
  return absl::OkStatus();
}

absl::Status CheckExpectation(const v1::Expectation& expected, const Fold& fold,
                              std::optional<double> score) {
  const auto drifted = [](std::string_view name, const auto& seen, const auto& folded) {
    return Illegal("expect: the client saw {} {}, but the rules give {}", name, seen, folded);
  };
  if (expected.has_finished() && expected.finished() != fold.finished()) {
    return drifted("finished", expected.finished(), fold.finished());
  }
  std::vector<double> scores = fold.outcome().value_or(Outcome()).scores;
  if (scores.empty() && score) scores = {*score};
  if (!expected.scores().empty() && !std::ranges::equal(expected.scores(), scores)) {
    return drifted("scores", fmt::format("[{}]", fmt::join(expected.scores(), ",")),
                   fmt::format("[{}]", fmt::join(scores, ",")));
  }
  if (!expected.has_turns() || expected.turns() == fold.turn()) return absl::OkStatus();
  return drifted("turns", expected.turns(), fold.turn());
}

std::optional<ChunkJoiner::Whole> ChunkJoiner::Add(std::shared_ptr<v1::ImportedMatch> chunk) {
  const bool continues = chunk->continues();
  if (!partial_ && !continues) return std::make_shared<const Upload>(std::move(chunk));
  if (!partial_) {
    partial_ = Upload();
    events_ = reports_ = 0;
  } else if (chunk->has_spec()) {
    partial_ = Invalid("spec: the entry before continues, so this one cannot start a match");
  }
  if (partial_->ok()) {
    if (absl::Status status = Join(*chunk); !status.ok()) partial_ = std::move(status);
  }
  if (!continues || !partial_->ok()) Release();
  if (continues) return std::nullopt;
  absl::StatusOr<Upload> joined = *std::exchange(partial_, std::nullopt);
  if (!joined.ok()) return joined.status();
  return std::make_shared<const Upload>(*std::move(joined));
}

absl::Status ChunkJoiner::Join(v1::ImportedMatch& chunk) {
  // These only bound the server's memory, with room for endings and for JSON. The fold enforces the
  // match's own limits exactly.
  constexpr size_t kMostEvents = limits::kMatchEvents + limits::kSeats + 1;
  constexpr size_t kMostBytes = 8 * limits::kMatchBytes;
  constexpr size_t kBytesPerItem = 128;  // What an empty event or report takes in a draft.
  const size_t events = events_ += chunk.events_size();
  const size_t reports = reports_ += chunk.reports_size();
  const size_t bytes =
      chunk.ByteSizeLong() + kBytesPerItem * (1 + chunk.events_size() + chunk.reports_size());
  bytes_ += bytes;
  const size_t in_all_streams = shared_bytes_ += bytes;
  if (events > kMostEvents) return CheckLimit("a match", events, limits::kMatchEvents, "events");
  RETURN_IF_ERROR(CheckLimit("a match", reports, limits::kMatchEvents, "reports"));
  if (bytes_ > kMostBytes) return CheckLimit("a match", bytes_, limits::kMatchBytes, "bytes");
  if (in_all_streams > kMostBytes) {
    return Refuse(v1::REASON_OVERLOADED, "other large imports are under way; retry after them");
  }
  (*partial_)->Join(chunk);
  return absl::OkStatus();
}

}  // namespace scoresheet
