#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "engine/core/bytes.h"
#include "engine/core/event.h"
#include "engine/core/limits.h"
#include "engine/core/terms.h"

namespace scoresheet {

// The negotiation of profile swaps, the same in every game: who may propose, who must approve, and
// by when. Time is only ever what the events record, so a replay reaches the same verdicts.
class Swaps {
 public:
  struct Proposal {
    uint32_t number = 0;  // From 1 in each match.
    Seat proposer = 0;
    SeatSet awaited = 0;
    Time at_ms;
    std::string profile;

    // The last moment at which it can be answered.
    Time deadline_ms() const { return at_ms ? Time(*at_ms + limits::kProposalLifetimeMs) : at_ms; }
    bool LapsedBy(Time now_ms) const { return at_ms && now_ms && *now_ms > *deadline_ms(); }

    static void Fields(auto& self, auto& visit) {
      visit(self.number, self.proposer, self.awaited, self.at_ms, self.profile);
    }
  };

  // Takes a proposal, an answer or a lapse. A refusal changes nothing.
  absl::Status Apply(const Terms& terms, SeatSet in_play, const Event& event);

  // The open proposal waits for no other seats than these, and goes with its proposer.
  void Narrow(SeatSet in_play);

  // The approved profile, which the next turn is followed by. It is no longer pending afterwards.
  std::optional<std::string> TakeApproved() { return std::exchange(approved_, std::nullopt); }

  // The match is over, so nothing more can come of them.
  void Close() {
    open_.reset();
    approved_.reset();
  }

  uint32_t proposals() const { return proposals_; }
  const std::optional<Proposal>& open() const { return open_; }
  bool pending() const { return approved_.has_value(); }

  // Leaves times out, so that the same moves give the same digests whenever they are played.
  void Fingerprint(ByteWriter& out) const;

  static void Fields(auto& self, auto& visit) {
    visit(self.proposals_, self.open_, self.approved_);
  }

 private:
  absl::Status Propose(const Terms& terms, SeatSet in_play, const Event& event);
  absl::Status Answer(const Event& event);
  absl::Status Lapse(const Event& event);
  absl::Status CheckNamesOpenProposal(const Event& event) const;

  uint32_t proposals_ = 0;
  std::optional<Proposal> open_;
  std::optional<std::string> approved_;
};

}  // namespace scoresheet
