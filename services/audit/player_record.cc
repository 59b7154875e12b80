#include "services/audit/player_record.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "engine/core/status.h"
#include "services/audit/disputes/stored_dispute.h"
#include "services/determinism/desync.h"
#include "services/matches/index/search.h"
#include "services/matches/present.h"
#include "services/matches/search_key.h"
#include "services/matches/unreadable.h"

namespace scoresheet {
namespace {

constexpr size_t kMatchesPerRead = 64;
constexpr int kRefusalsShown = 5;

using AttemptList = google::protobuf::RepeatedPtrField<v1::Attempt>;

class PlayerRecordPager : public Pager<v1::StreamPlayerRecordResponse> {
 public:
  PlayerRecordPager(const PlayerRecordDependencies& dependencies, Caller caller,
                    const std::string& player)
      : repository_(dependencies.repository),
        attempts_(dependencies.attempts),
        caller_(std::move(caller)) {
    filter_.set_player(player);
  }

  absl::StatusOr<Page<v1::StreamPlayerRecordResponse>> NextPage() override {
    v1::StreamPlayerRecordResponse page;
    if (cursor_.empty()) RETURN_IF_ERROR(AddUploads(page));
    ASSIGN_OR_RETURN(const auto batch, FindMatches(repository_.store(), filter_, cursor_,
                                                   kMatchesPerRead, MatchOrder::kNewestFirst));
    size_t bytes = 0;
    for (const StoredMatch& stored : batch) {
      if (PageIsFull(bytes)) break;
      cursor_ = stored.cursor;
      v1::PlayerMatch entry;
      const absl::Status status = Read(stored, entry);
      if (IsUnreadable(status)) {
        if (entry.has_match() || caller_.Covers("*")) page.add_missed_matches(stored.id);
      } else if (!IsPruned(status)) {
        RETURN_IF_ERROR(status);
      }
      if (entry.seats().empty()) continue;
      AddToTotals(entry);
      bytes += entry.ByteSizeLong();
      *page.add_history() = std::move(entry);
    }
    *page.mutable_totals() = totals_;
    return Page<v1::StreamPlayerRecordResponse>{std::move(page), batch.empty()};
  }

 private:
  absl::Status AddUploads(v1::StreamPlayerRecordResponse& page) {
    if (filter_.player().empty()) return Invalid("player: an id is required");
    RETURN_IF_ERROR(repository_.CheckFilter(filter_));
    v1::ListAttemptsRequest uploads;
    uploads.set_player(filter_.player());
    ASSIGN_OR_RETURN(const uint64_t refused,
                     ReadRefusals(uploads, *page.mutable_refused_uploads()));
    totals_.set_refusals(refused);
    return absl::OkStatus();
  }

  // The entry has no seats if the match is not the player's.
  absl::Status Read(const StoredMatch& stored, v1::PlayerMatch& entry) {
    ASSIGN_OR_RETURN(const MatchRecord match, MatchRecord::Parse(stored));
    if (!caller_.Covers(match.header.game())) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
    for (const storage::v1::Identity& identity : identities.entries()) {
      if (identity.has_seat() && SearchKey(identity.value()) == SearchKey(filter_.player()))
        entry.add_seats(identity.seat());
    }
    if (entry.seats().empty()) return absl::OkStatus();
    *entry.mutable_match() = PresentMatch(match, identities, AuditorViewer());
    entry.mutable_match()->clear_raw_seed();
    entry.mutable_match()->clear_salt();

    for (const Seat seat : entry.seats()) {
      if (std::ranges::count(match.summary.outcome().winners(), seat) > 0) entry.set_won(true);
      v1::ListAttemptsRequest appends;
      appends.set_match(match.id);
      appends.set_seat(seat);
      ASSIGN_OR_RETURN(const uint64_t refused,
                       ReadRefusals(appends, *entry.mutable_last_refusals()));
      entry.set_refusals(entry.refusals() + refused);
    }
    RETURN_IF_ERROR(AddDisputes(entry));
    return AddDesync(entry);
  }

  // Keeps the last few, and returns how many there have ever been.
  absl::StatusOr<uint64_t> ReadRefusals(v1::ListAttemptsRequest request, AttemptList& last) {
    uint64_t refused = 0;
    do {
      ASSIGN_OR_RETURN(const v1::ListAttemptsResponse page, attempts_.List(request));
      for (const v1::Attempt& attempt : page.attempts()) {
        if (!caller_.Covers(attempt.game())) continue;
        // An upload's ordinal also counts those of other games.
        refused = attempt.upload() && !caller_.Covers("*") ? refused + 1 : attempt.ordinal();
        *last.Add() = attempt;
      }
      last.DeleteSubrange(0, std::max(0, last.size() - kRefusalsShown));
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty());
    return refused;
  }

  absl::Status AddDisputes(v1::PlayerMatch& entry) const {
    v1::ListDisputesRequest request;
    request.set_match(entry.match().match());
    do {
      ASSIGN_OR_RETURN(v1::ListDisputesResponse page, ListDisputes(repository_.store(), request));
      for (v1::Dispute& dispute : *page.mutable_disputes()) {
        dispute.clear_entries();
        *entry.add_disputes() = std::move(dispute);
      }
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty());
    return absl::OkStatus();
  }

  // It looks past the turns at which only other seats were wrong.
  absl::Status AddDesync(v1::PlayerMatch& entry) const {
    v1::FindDesyncRequest request;
    request.set_match(entry.match().match());
    *request.mutable_viewer() = AuditorViewer();
    while (request.from_turn() <= entry.match().turns()) {
      RETURN_IF_ERROR(CheckCancelled());
      ASSIGN_OR_RETURN(const v1::FindDesyncResponse found, FindDesync(repository_, request));
      for (const v1::Desync& desync : found.desyncs()) {
        if (desync.referee() || std::ranges::count(entry.seats(), desync.seat()) == 0) continue;
        *entry.mutable_desync() = desync;
        entry.mutable_desync()->clear_fields();
        return absl::OkStatus();
      }
      if (found.desyncs().empty() && !found.has_next_turn()) break;
      request.set_from_turn(found.has_next_turn() ? found.next_turn()
                                                  : found.desyncs(0).turn() + 1);
    }
    return absl::OkStatus();
  }

  void AddToTotals(const v1::PlayerMatch& entry) {
    const v1::Match& match = entry.match();
    const bool counts = !match.voided() && match.origin() != v1::ORIGIN_FORKED;
    totals_.set_matches(totals_.matches() + 1);
    if (entry.won() && counts) totals_.set_wins(totals_.wins() + 1);
    if (!match.finished()) totals_.set_open(totals_.open() + 1);
    if (match.voided()) totals_.set_voided(totals_.voided() + 1);
    if (entry.has_desync()) totals_.set_desyncs(totals_.desyncs() + 1);
    totals_.set_refusals(totals_.refusals() + entry.refusals());
    totals_.set_disputes(totals_.disputes() + entry.disputes_size());
  }

  const MatchRepository& repository_;
  Attempts& attempts_;
  const Caller caller_;
  v1::MatchFilter filter_;
  std::string cursor_;
  v1::PlayerTotals totals_;
};

}  // namespace

std::unique_ptr<Pager<v1::StreamPlayerRecordResponse>> PagePlayerRecord(
    const PlayerRecordDependencies& dependencies, const Caller& caller,
    const v1::StreamPlayerRecordRequest& request) {
  return std::make_unique<PlayerRecordPager>(dependencies, caller, request.player());
}

}  // namespace scoresheet
