#include "engine/core/swaps.h"

#include "engine/core/status.h"

namespace scoresheet {

absl::Status Swaps::Apply(const Terms& terms, SeatSet in_play, const Event& event) {
  if (event.kind == EventKind::kPropose) return Propose(terms, in_play, event);
  return event.kind == EventKind::kLapse ? Lapse(event) : Answer(event);
}

void Swaps::Narrow(SeatSet in_play) {
  if (!open_) return;
  open_->awaited &= in_play;
  const SeatSet proposer = SeatBit(open_->proposer);
  const bool stands = (in_play & proposer) != 0 && in_play != proposer;
  if (stands && open_->awaited != 0) return;
  if (stands) approved_ = std::move(open_->profile);
  open_.reset();
}

absl::Status Swaps::Propose(const Terms& terms, SeatSet in_play, const Event& event) {
  const bool by_referee = event.sender == Sender::kReferee;
  if (terms.swaps == v1::SWAP_POLICY_NOBODY) {
    return Refuse(v1::REASON_NOT_ALLOWED, "this match's profile is fixed");
  }
  if (terms.swaps == v1::SWAP_POLICY_REFEREE && !by_referee) {
    return Refuse(v1::REASON_NOT_ALLOWED, "only the referee may swap this match's profile");
  }
  const bool needs_approval = !by_referee && !terms.solo && terms.seats > 1;
  const SeatSet others = in_play & ~SeatBit(event.seat);
  if (needs_approval && others == 0) return Illegal("no other seat is left to approve a swap");

  ++proposals_;
  open_.reset();
  if (!needs_approval) {
    approved_ = event.body;
  } else {
    open_ = Proposal{proposals_, event.seat, others, event.at_ms, event.body};
  }
  return absl::OkStatus();
}

absl::Status Swaps::Answer(const Event& event) {
  if (event.sender != Sender::kSeat) {
    return Refuse(v1::REASON_NOT_ALLOWED, "only a seat may answer a proposal");
  }
  RETURN_IF_ERROR(CheckNamesOpenProposal(event));
  if (open_->LapsedBy(event.at_ms)) {
    return Illegal("proposal {} has lapsed: answers must come within {} seconds", open_->number,
                   limits::kProposalLifetimeMs / 1000);
  }
  if (event.seat == open_->proposer) return Illegal("a seat cannot answer its own proposal");
  if ((open_->awaited & SeatBit(event.seat)) == 0) {
    return Illegal("seat {} has already approved proposal {}", event.seat, open_->number);
  }

  if (event.kind == EventKind::kApprove) {
    open_->awaited &= ~SeatBit(event.seat);
    if (open_->awaited != 0) return absl::OkStatus();
    approved_ = std::move(open_->profile);
  }
  open_.reset();
  return absl::OkStatus();
}

absl::Status Swaps::Lapse(const Event& event) {
  RETURN_IF_ERROR(CheckNamesOpenProposal(event));
  if (open_->at_ms && !open_->LapsedBy(event.at_ms)) {
    return Illegal("proposal {} can still be answered", open_->number);
  }
  open_.reset();
  return absl::OkStatus();
}

absl::Status Swaps::CheckNamesOpenProposal(const Event& event) const {
  uint32_t named = 0;
  if (!Decode(event.body, named) || named == 0) return Illegal("no proposal is open");
  if (open_ && open_->number == named) return absl::OkStatus();
  if (named > proposals_) return Illegal("there is no proposal {}", named);
  if (named < proposals_) {
    return Illegal("proposal {} is no longer open: proposal {} supersedes it", named, proposals_);
  }
  return Illegal("proposal {} is no longer open: it was settled or has lapsed", named);
}

void Swaps::Fingerprint(ByteWriter& out) const {
  out(proposals_, open_.has_value(), approved_.has_value());
  if (open_) {
    out(open_->proposer, open_->awaited);
    out.Fixed64(Xxh3(open_->profile));
  }
  if (approved_) out.Fixed64(Xxh3(*approved_));
}

}  // namespace scoresheet
