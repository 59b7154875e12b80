#include "services/determinism/check_match.h"

#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "services/base/requester.h"
#include "services/matches/snapshots.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

class MatchChecker {
 public:
  explicit MatchChecker(const MatchRepository& repository) : repository_(repository) {}

  MatchCheckResult Run(const StoredMatch& stored) && {
    const absl::Status status = Check(stored);
    MatchCheckResult result{.events = events(),
                            .swapped = match_.summary.swapped(),
                            .voided = match_.summary.voided(),
                            .log_only = fold_ && fold_->ruleset().info().log_only};
    if (!status.ok()) {
      v1::VerifyFailure& failure = result.failure.emplace();
      failure.set_match(stored.id);
      failure.set_turn(fault_first_turn_);
      failure.set_last_turn(fault_last_turn_);
      failure.set_reason(ToError(status).message());
    }
    return result;
  }

 private:
  uint32_t events() const { return fold_ ? fold_->tally().events() : 0; }

  absl::Status Check(const StoredMatch& stored) {
    ASSIGN_OR_RETURN(match_, MatchRecord::Parse(stored));
    RETURN_IF_ERROR(repository_.store().CheckId(stored));
    RETURN_IF_ERROR(CheckHeader());
    constexpr uint32_t kBlocksPerBatch = 64;
    while (events() < match_.events) {
      SetFaultRange(fold_->turn() + 1, fold_->turn() + kBlockEvents);
      const uint32_t first = events() / kBlockEvents;
      const uint32_t wanted = std::min(kBlocksPerBatch, BlockOf(match_.events) - first + 1);
      ASSIGN_OR_RETURN(const auto blocks,
                       ReadBlocks(repository_.store(), match_.id, match_.blocks, first, wanted));
      if (blocks.empty()) return Damaged("the events after event {} are missing", events());
      for (const Block& block : blocks) RETURN_IF_ERROR(CheckBlock(block));
    }
    return absl::OkStatus();
  }

  // Sets the turns that a failure of the next comparison is reported at.
  void SetFaultRange(uint32_t first, uint32_t last) {
    fault_first_turn_ = first;
    fault_last_turn_ = last;
  }

  absl::Status CheckHeader() {
    chain_ = match_.ComputeChainStart();
    if (AsBytes(chain_) != match_.header.chain_start()) {
      return Damaged("the header was changed: it does not give the start of the chain");
    }
    ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match_));
    if (HashIdentities(identities) != match_.header.identities_hash()) {
      return Damaged("the players or labels were changed: they do not give the header's hash");
    }
    ASSIGN_OR_RETURN(Terms terms, repository_.TermsOf(match_));
    ASSIGN_OR_RETURN(fold_, Fold::Start(std::move(terms), nullptr, Pass::kReplay));
    if (fold_->digest() != match_.header.start_digest()) {
      return Damaged("the start folds to digest {}, but {} was recorded at play time",
                     DigestText(fold_->digest()), DigestText(match_.header.start_digest()));
    }
    return match_.events == 0 ? CheckOutcome() : absl::OkStatus();
  }

  absl::Status CheckBlock(const Block& block) {
    const uint32_t first_event = events() + 1;
    const uint32_t first_turn = TurnOf(block.events.front());
    for (const Event& event : block.events) RETURN_IF_ERROR(CheckEvent(event));
    // A block that lost its last event has the fault just after the events that are left.
    const bool whole = block.events.size() == kBlockEvents || fold_->finished();
    SetFaultRange(first_turn, fold_->turn() + (whole ? 0 : 1));
    if (chain_ != block.chain) {
      return Damaged(
          "the hash chain breaks: one of events {} to {} was changed, or the next dropped",
          first_event, events());
    }
    if (!whole && events() < match_.events) return Damaged("event {} is missing", events() + 1);
    return absl::OkStatus();
  }

  absl::Status CheckEvent(const Event& event) {
    RETURN_IF_ERROR(CheckCancelled());
    SetFaultRange(TurnOf(event), TurnOf(event));
    RETURN_IF_ERROR(fold_->Replay(event));
    chain_ = ExtendChain(chain_, event);
    if (MayHaveSnapshot(match_, event)) {
      ASSIGN_OR_RETURN(
          const auto snapshot,
          repository_.store().Get(Table::kSnapshots, SnapshotKey(match_.id, event.turn)));
      if (snapshot && *snapshot != fold_->Snapshot()) {
        return Damaged("the snapshot differs from the state that the events fold to");
      }
    }
    // A block can run past the record, if the match is being played as it is checked.
    return event.sequence == match_.events ? CheckOutcome() : absl::OkStatus();
  }

  absl::Status CheckOutcome() {
    storage::v1::MatchSummary folded = Summarise(*fold_);
    folded.set_voided(match_.summary.voided() && fold_->finished());
    if (CanonicalBytes(folded) == CanonicalBytes(match_.summary)) return absl::OkStatus();
    if (match_.finished() && !fold_->finished()) {
      SetFaultRange(fold_->turn(), fold_->turn() + 1);
      return Damaged("the match is recorded as finished, but the event that ended it is missing");
    }
    return Damaged("the recorded outcome or swap mark is not the one that the events fold to");
  }

  // By the fold's own count, since the event's may be what is wrong.
  uint32_t TurnOf(const Event& next) const { return fold_->turn() + (IsTurn(next.kind) ? 1 : 0); }

  const MatchRepository& repository_;
  MatchRecord match_;
  std::optional<Fold> fold_;
  Bytes32 chain_{};
  uint32_t fault_first_turn_ = 0;
  uint32_t fault_last_turn_ = 0;
};

}  // namespace

MatchCheckResult CheckMatch(const MatchRepository& repository, const StoredMatch& stored) {
  return MatchChecker(repository).Run(stored);
}

}  // namespace scoresheet
