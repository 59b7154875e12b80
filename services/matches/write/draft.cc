#include "services/matches/write/draft.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "services/base/requester.h"
#include "services/base/ret_check.h"
#include "services/base/secrets.h"
#include "services/matches/open_seeds.h"
#include "services/matches/playback.h"

namespace scoresheet {
namespace {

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

storage::v1::MatchSummary Summarise(const Fold& fold) {
  storage::v1::MatchSummary summary;
  if (fold.finished()) *summary.mutable_outcome() = fold.outcome()->ToProto();
  summary.set_swapped(fold.swapped());
  return summary;
}

Draft::Draft(const MatchRepository& repository, std::string id, std::unique_ptr<LiveMatch> match,
             int64_t now_ms)
    : repository_(repository), id_(std::move(id)), match_(std::move(match)), now_ms_(now_ms) {}

absl::Status Draft::CreateOrConfirm(const v1::MatchSpec& spec, v1::Origin origin) {
  if (spec.game().empty()) return Invalid("game: a name is required");
  return match_ == nullptr ? Create(spec, origin) : Confirm(spec);
}

absl::Status Draft::Create(const v1::MatchSpec& spec, v1::Origin origin,
                           const v1::ForkPoint* parent) {
  RETURN_IF_ERROR(CheckMatchId(id_));
  ASSIGN_OR_RETURN(const Ruleset* ruleset,
                   repository_.registry().Find(spec.game(), NamedVersion(spec)));
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(*ruleset, spec, *ToBytes32(SecureRandomBytes(32))));
  ASSIGN_OR_RETURN(const Identities identities, ReadIdentities(spec));
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(terms));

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
  header.set_origin(origin);
  if (parent != nullptr) *header.mutable_parent() = *parent;
  header.set_seed_source(spec.has_seed() || spec.has_raw_seed() ? v1::SEED_SOURCE_CALLER
                                                                : v1::SEED_SOURCE_SERVER);
  header.set_created_at_ms(now_ms_);
  header.set_seed(std::string(AsBytes(terms.seed)));
  header.set_salt(SecureRandomBytes(32));
  header.set_identities_hash(HashIdentities(identities));
  header.set_start_digest(fold.digest());
  const Bytes32 chain = record.ComputeChainStart();
  header.set_chain_start(std::string(AsBytes(chain)));

  transaction_.match =
      MatchWrite{.id = id_, .header = header.SerializeAsString(), .expected_chain = chain};
  if (!identities.entries().empty())
    Write({Table::kIdentities, id_, identities.SerializeAsString()});
  match_ = std::make_unique<LiveMatch>(LiveMatch{std::move(record), std::move(fold), chain});
  UpdateSeedRow();
  UpdateSummary();
  return absl::OkStatus();
}

absl::Status Draft::Confirm(const v1::MatchSpec& spec) const {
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
  if (terms != stored) return conflict("other seats or another swap policy");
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
  return std::max(now_ms_, match_->fold.tally().last_at_ms().value_or(now_ms_));
}

absl::StatusOr<const Event*> Draft::Add(const v1::NewEvent& request, Time at_ms) {
  RETURN_IF_ERROR(CheckCancelled());
  Fold& fold = match_->fold;
  ASSIGN_OR_RETURN(Event event, fold.Resolve(request));
  event.at_ms = at_ms;
  RETURN_IF_ERROR(fold.Apply(event));
  return Keep(std::move(event));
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
  RET_CHECK(event.turn == before.turns + (event.kind == EventKind::kAction ? 1 : 0));
  RET_CHECK(event.seat < before.header.seats());
  RET_CHECK(event.digest == match_->fold.digest());
  RET_CHECK(!before.finished());
  match_->chain = ExtendChain(match_->chain, event);
  match_->record.events = event.sequence;
  match_->record.turns = event.turn;
  if (IsSnapshotPoint(event)) {
    Write({Table::kSnapshots, SnapshotKey(id_, event.turn), match_->fold.Snapshot()});
  }
  UpdateSummary();

  std::vector<Block>& blocks = transaction_.match->blocks;
  if (blocks.empty() || BlockOf(blocks.back().events.back().sequence) != BlockOf(event.sequence)) {
    blocks.emplace_back();
  }
  Block& block = blocks.back();
  if (block.events.size() == 1) block.events.reserve(kBlockEvents);  // A live move comes alone.
  block.chain = match_->chain;
  return &block.events.emplace_back(std::move(event));
}

void Draft::UpdateSummary() {
  storage::v1::MatchSummary& summary = match_->record.summary;
  if (!match_->fold.finished() && match_->fold.swapped() == summary.swapped()) return;
  summary = Summarise(match_->fold);
  transaction_.match->summary = summary.SerializeAsString();
  if (summary.has_outcome()) UpdateSeedRow();
}

void Draft::UpdateSeedRow() {
  if (auto row = OpenSeedRow(match_->record, match_->fold.ruleset().info())) Write(*std::move(row));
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
