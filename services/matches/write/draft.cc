#include "services/matches/write/draft.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/additive.h"
#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/base/requester.h"
#include "services/base/ret_check.h"
#include "services/base/secrets.h"
#include "services/matches/caches.h"
#include "services/matches/open_seeds.h"
#include "services/matches/playback.h"
#include "services/matches/retired.h"
#include "services/store/block_codec.h"

namespace scoresheet {
namespace {

metrics::Counter& dropped_timers =
    metrics::CounterOf("dropped_timers_total", "Timers that the rules failed to handle.");

// Empty for the newest.
std::string_view NamedVersion(const v1::MatchSpec& spec) {
  return spec.version() == kNewestVersion ? std::string_view() : spec.version();
}

}  // namespace

absl::StatusOr<std::unique_ptr<LiveMatch>> LiveMatch::Load(const MatchRepository& repository,
                                                           const std::string& id) {
  absl::StatusOr<MatchRecord> record = repository.Find(id);
  if (absl::IsNotFound(record.status()) && !IsPruned(record.status())) return nullptr;
  RETURN_IF_ERROR(record.status());
  ASSIGN_OR_RETURN(Playback playback, Playback::AfterEvents(repository, *record, record->events));
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(*record, record->events));
  if (playback.fold().turn() != record->turns) {
    return Damaged("match {} is stored with {} turns, but its events make {}", Quote(id),
                   record->turns, playback.fold().turn());
  }
  return std::make_unique<LiveMatch>(
      LiveMatch{*std::move(record), std::move(playback).TakeFold(), chain});
}

Time LiveMatch::deadline_ms() const {
  const MatchClock& clock = fold.clock();
  const Time timer = clock.timers().empty() ? Time() : clock.DueAt(clock.timers().front());
  const Time lapse = fold.swaps().open() ? fold.swaps().open()->deadline_ms() : Time();
  return timer && lapse ? std::min(timer, lapse) : std::max(timer, lapse);
}

std::string DeadlineKey(int64_t deadline_ms, std::string_view match) {
  return fmt::format("{:016x}{}", std::max<int64_t>(deadline_ms, 0), match);
}

storage::v1::MatchSummary Summarise(const Fold& fold) {
  storage::v1::MatchSummary summary;
  if (fold.finished()) *summary.mutable_outcome() = fold.outcome()->ToProto();
  summary.set_swapped(fold.swapped());
  return summary;
}

Draft::Draft(const MatchRepository& repository, std::string id, std::unique_ptr<LiveMatch> match,
             int64_t now_ms)
    : repository_(repository), id_(std::move(id)), match_(std::move(match)), now_ms_(now_ms) {
  if (match_ != nullptr) old_deadline_ms_ = match_->deadline_ms();
}

absl::Status Draft::CreateOrConfirm(const v1::MatchSpec& spec, v1::Origin origin, Time start_ms) {
  if (spec.game().empty()) return Invalid("game: a name is required");
  return match_ == nullptr ? Create(spec, origin, start_ms) : Confirm(spec, start_ms);
}

absl::Status Draft::Create(const v1::MatchSpec& spec, v1::Origin origin, Time start_ms,
                           const v1::ForkPoint* parent) {
  RETURN_IF_ERROR(CheckMatchId(id_));
  ASSIGN_OR_RETURN(const Ruleset* ruleset,
                   spec.version().empty()
                       ? DefaultRuleset(repository_.registry(), spec)
                       : repository_.registry().Find(spec.game(), NamedVersion(spec)));
  // A fork is how support looks into what got a version retired.
  if (ruleset->info().sandbox != 0 && (parent == nullptr || parent->imported())) {
    RETURN_IF_ERROR(CheckNotRetired(repository_.store(), spec.game(), ruleset->info().version));
  }
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(*ruleset, spec, *ToBytes32(SecureRandomBytes(32))));
  ASSIGN_OR_RETURN(const Identities identities, ReadIdentities(spec));

  MatchRecord record{.id = id_};
  storage::v1::MatchHeader& header = record.header;
  header.set_game(ruleset->info().name);
  header.set_version(ruleset->info().version);
  header.set_sandbox(ruleset->info().sandbox);
  header.set_seats(terms.seats);
  header.set_setup(std::move(terms.setup));
  header.set_profile(std::move(terms.profile));
  header.set_swaps(terms.swaps);
  header.set_solo(terms.solo);
  header.set_reveal(spec.reveal());
  header.set_from_pgn(spec.from_pgn());
  header.set_origin(origin);
  header.set_challenge(challenge_);
  if (parent != nullptr) *header.mutable_parent() = *parent;
  header.set_seed_source(spec.has_seed() || spec.has_raw_seed() ? v1::SEED_SOURCE_CALLER
                                                                : v1::SEED_SOURCE_SERVER);
  header.set_created_at_ms(now_ms_);
  header.set_seed(std::string(AsBytes(terms.seed)));
  header.set_salt(SecureRandomBytes(32));
  header.set_identities_hash(HashIdentities(identities));
  if (origin == v1::ORIGIN_LIVE) start_ms = now_ms_;
  if (start_ms && ruleset->info().api_version >= 2) header.set_started_at_ms(*start_ms);
  ASSIGN_OR_RETURN(terms, record.TermsUnder(*ruleset));
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms)));
  header.set_start_digest(fold.digest());
  const Bytes32 chain = record.ComputeChainStart();
  header.set_chain_start(std::string(AsBytes(chain)));

  transaction_.match =
      MatchWrite{.id = id_, .header = header.SerializeAsString(), .expected_chain = chain};
  if (!identities.entries().empty())
    Write({Table::kIdentities, id_, identities.SerializeAsString()});
  match_ = std::make_unique<LiveMatch>(LiveMatch{std::move(record), std::move(fold), chain});
  live_ = match_->record.witnessed();
  UpdateSeedRow();
  snapshot_stride_ = kTurnsPerSnapshot;  // Most imports are never read by turn.
  UpdateSummary();
  return absl::OkStatus();
}

absl::Status Draft::Confirm(const v1::MatchSpec& spec, Time start_ms) const {
  const auto conflict = [this](std::string_view part) {
    return Refuse(v1::REASON_MATCH_CONFLICT, "match {} already exists with {}", Quote(id_), part);
  };
  const storage::v1::MatchHeader& header = match_->record.header;
  if (spec.game() != header.game()) return conflict("another game");
  if (!NamedVersion(spec).empty() && spec.version() != header.version()) {
    return conflict("another version");
  }

  // What the spec leaves to the server is taken as the server chose it the first time.
  const Terms& stored = match_->fold.terms();
  const bool drawn = header.seed_source() == v1::SEED_SOURCE_SERVER;
  ASSIGN_OR_RETURN(const Terms terms,
                   ReadTerms(*stored.ruleset, spec, drawn ? stored.seed : Bytes32{}));
  if (terms.seed != stored.seed) return conflict("another seed");
  if (terms.setup != stored.setup) return conflict("another setup");
  if (terms.profile != stored.profile) return conflict("another profile");
  if (terms.seats != stored.seats || terms.swaps != stored.swaps || terms.solo != stored.solo) {
    return conflict("other seats or another swap policy");
  }
  if (start_ms && start_ms != stored.start_ms && stored.ruleset->info().api_version >= 2) {
    return conflict("another start time");
  }
  if (spec.reveal() != header.reveal()) return conflict("another value of `reveal`");

  ASSIGN_OR_RETURN(const Identities identities, ReadIdentities(spec));
  ASSIGN_OR_RETURN(const Identities stored_identities, repository_.IdentitiesOf(match_->record));
  return SameIdentities(identities, stored_identities) ? absl::OkStatus()
                                                       : conflict("other players or labels");
}

void Draft::MarkVoided() {
  MatchRecord& record = match_->record;
  if (!changed()) transaction_.match = MatchWrite{.id = id_, .expected_events = record.events};
  record.summary.set_voided(true);
  transaction_.match->summary = record.summary.SerializeAsString();
  transaction_.match->notice = Notice::kVoided;
}

int64_t Draft::Stamp() const {
  const Fold& fold = match_->fold;
  return std::max({now_ms_, fold.tally().last_at_ms().value_or(now_ms_),
                   fold.clock().at_ms().value_or(now_ms_)});
}

absl::StatusOr<const Event*> Draft::Add(const v1::NewEvent& request, Time at_ms) {
  RETURN_IF_ERROR(CheckCancelled());
  Fold& fold = match_->fold;
  ASSIGN_OR_RETURN(Event event, fold.Resolve(request));
  event.at_ms = at_ms;
  const bool shares = shares_steps_ && event.kind == EventKind::kAction;
  std::vector<Effect> effects;
  RETURN_IF_ERROR(fold.Apply(event, shares ? &effects : nullptr));
  ASSIGN_OR_RETURN(const Event* kept, Keep(std::move(event)));
  if (!shares) return kept;
  // A script describes an action without the state, so it may be asked afterwards.
  Step step{*kept, fold.game().Describe(kept->seat, kept->body), std::move(effects),
            fold.swaps().proposals()};
  repository_.caches().steps.Update(std::string(AsBytes(match_->chain)),
                                    [&step](const Step*) { return std::move(step); });
  return kept;
}

absl::StatusOr<const Event*> Draft::AddLive(const v1::NewEvent& request) {
  live_ = true;
  // All of a draft's events have one time, and a timer runs at least 1 ms: so only the first waits.
  const int64_t at_ms = Stamp();
  while (match_->fold.clock().DueBy(at_ms) != nullptr) {
    // An import's clock does not run by itself, so its timers stand or fall with the event.
    waits_for_timer_ = match_->record.witnessed();
    if (waits_for_timer_) return Refuse(v1::REASON_STALE_STATE, "a timer is due");
    RETURN_IF_ERROR(FireTimer(at_ms));
  }
  return Add(request, at_ms);
}

absl::Status Draft::FireTimer(int64_t at_ms) {
  Fold& fold = match_->fold;
  v1::NewEvent request = TimerRequest(fold.clock().timers().front());
  const std::string before = fold.Snapshot();
  absl::Status failure = Add(request, at_ms).status();
  const bool not_the_rules =
      absl::IsCancelled(failure) || absl::IsInternal(failure) || absl::IsUnavailable(failure);
  if (failure.ok() || not_the_rules) return failure;

  spdlog::error("match {} drops its timer {}: {}", Quote(id_), Quote(request.timer().name()),
                MessageOf(failure));
  dropped_timers.Increment();
  if (fold.spent()) {
    ASSIGN_OR_RETURN(fold, Fold::Restore(fold.terms(), before));
  }
  request.mutable_timer()->set_dropped(true);
  return Add(request, at_ms).status();
}

absl::Status Draft::RedraftAsDueTimers() {
  RET_CHECK(!changed());
  transaction_ = {};
  live_ = true;
  while (match_->fold.clock().DueBy(Stamp()) != nullptr) RETURN_IF_ERROR(FireTimer(Stamp()));
  return absl::OkStatus();
}

Transaction Draft::TakeTransaction() {
  for (auto& [turn, snapshot] : snapshots_) {
    Write({Table::kSnapshots, SnapshotKey(id_, turn), std::move(snapshot)});
  }
  if (changed() && live_) {
    const Time deadline_ms = match_->deadline_ms();
    const bool moved = deadline_ms != old_deadline_ms_;
    if (moved && old_deadline_ms_) Write({Table::kDeadlines, DeadlineKey(*old_deadline_ms_, id_)});
    if (deadline_ms && (moved || !match_->record.witnessed())) {
      Write({Table::kDeadlines, DeadlineKey(*deadline_ms, id_), ""});
    }
  }
  return std::move(transaction_);
}

absl::Status Draft::Copy(const Event& recorded) {
  RETURN_IF_ERROR(match_->fold.Replay(recorded));
  return Keep(Event(recorded)).status();
}

absl::StatusOr<const Event*> Draft::Keep(Event&& event) {
  const MatchRecord& before = match_->record;
  if (!changed()) {
    transaction_.match = MatchWrite{
        .id = id_, .expected_events = event.sequence - 1, .expected_chain = match_->chain};
  }
  // After `changed()` has become true, so that a failure throws the live match away.
  RET_CHECK(event.sequence == before.events + 1);
  RET_CHECK(event.turn == before.turns + (IsTurn(event.kind) ? 1 : 0));
  RET_CHECK(event.seat < before.header.seats());
  RET_CHECK(event.digest == match_->fold.digest());
  RET_CHECK(!before.finished());
  match_->chain = ExtendChain(match_->chain, event);
  match_->record.events = event.sequence;
  match_->record.turns = event.turn;
  if (match_->snapshots.IsDue(match_->fold, event)) AddSnapshot();
  UpdateSummary();

  std::vector<Block>& blocks = transaction_.match->blocks;
  if (blocks.empty() || BlockOf(blocks.back().events.back().sequence) != BlockOf(event.sequence)) {
    constexpr size_t kMostUnencoded = 64;  // An import or a fork may have a million events.
    if (blocks.size() == kMostUnencoded) RETURN_IF_ERROR(EncodeBlocks(*transaction_.match));
    blocks.emplace_back();
  }
  Block& block = blocks.back();
  if (block.events.size() == 1) block.events.reserve(kBlockEvents);  // A live move comes alone.
  block.chain = match_->chain;
  return &block.events.emplace_back(std::move(event));
}

// A long write keeps every other snapshot, as often as it takes. Reads make the rest as needed.
void Draft::AddSnapshot() {
  constexpr size_t kSnapshotBytesPerWrite = 8 * limits::kMiB;
  if (match_->fold.turn() % snapshot_stride_ != 0) return;
  std::string added = match_->fold.Snapshot();
  snapshot_bytes_ += added.size();
  snapshots_.emplace(match_->fold.turn(), std::move(added));
  while (snapshot_bytes_ > kSnapshotBytesPerWrite) {
    snapshot_stride_ *= 2;
    std::erase_if(snapshots_,
                  [this](const auto& one) { return one.first % snapshot_stride_ != 0; });
    snapshot_bytes_ = 0;
    for (const auto& [turn, snapshot] : snapshots_) snapshot_bytes_ += snapshot.size();
  }
}

void Draft::UpdateSummary() {
  storage::v1::MatchSummary& summary = match_->record.summary;
  if (!match_->fold.finished() && match_->fold.swapped() == summary.swapped()) return;
  summary = Summarise(match_->fold);
  transaction_.match->summary = summary.SerializeAsString();
  if (summary.has_outcome()) UpdateSeedRow();
}

void Draft::UpdateSeedRow() {
  for (Row& row : OpenSeedRows(match_->record, match_->fold.ruleset().info())) {
    Write(std::move(row));
  }
}

absl::Status CheckMatchId(const std::string& id) {
  RETURN_IF_ERROR(CheckLimit("a match's id", id.size(), limits::kMatchIdBytes, "bytes"));
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-_.:@").find(c) != std::string_view::npos;
  };
  if (std::all_of(id.begin(), id.end(), allowed)) return absl::OkStatus();
  return Invalid("match: {} may hold only letters, digits and -_.:@", Quote(id));
}

std::string MatchIdFrom(std::string_view bytes) {
  constexpr size_t kIdBytes = 10;
  return absl::BytesToHexString(std::string(bytes.substr(0, kIdBytes)));
}

absl::Status AtEvent(size_t index, const absl::Status& status) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  error.set_event_index(static_cast<uint32_t>(index));
  return FromError(error);
}

}  // namespace scoresheet
