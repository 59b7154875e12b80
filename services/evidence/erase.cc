#include "services/evidence/erase.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/matches/identities.h"
#include "services/matches/indexer.h"

namespace scoresheet {
namespace {

using storage::v1::Identity;

// Whether a label describes whoever is in a seat: `seat0.rating`, or PGN's `WhiteFideId`.
bool DescribesSeat(const std::string& label, uint32_t seat) {
  constexpr std::array kPgnSides = {"White", "Black"};
  return label.starts_with(fmt::format("seat{}.", seat)) ||
         (seat < kPgnSides.size() && absl::StartsWithIgnoreCase(label, kPgnSides[seat]));
}

class MatchEraser {
 public:
  MatchEraser(Store& store, const Erasure& erasure, const v1::ErasePlayerRequest& request,
              bool dry_run)
      : store_(store), erasure_(erasure), request_(request), dry_run_(dry_run) {}

  std::set<std::string> TakePlayed() { return std::move(played_); }

  absl::StatusOr<v1::ErasePlayerResponse> EraseEverywhere() {
    constexpr size_t kRowsAtOnce = 512;
    for (std::string from;;) {
      ASSIGN_OR_RETURN(std::vector<Row> rows,
                       store_.Scan(Table::kIdentities, from, "", kRowsAtOnce));
      if (rows.empty()) return totals_;
      from = rows.back().key + '\0';
      for (Row& row : rows) RETURN_IF_ERROR(EraseIn(std::move(row)));
    }
  }

 private:
  struct Erased {
    std::vector<uint32_t> seats;
    size_t labels = 0;
  };

  absl::Status EraseIn(Row row) {
    while (row.value) {
      Identities before;
      if (!before.ParseFromString(*row.value)) return SkipDamaged(row);
      Identities after = before;
      const Erased erased = Erase(after);
      if (erased.seats.empty() && erased.labels == 0) break;
      absl::Status status = dry_run_ ? absl::OkStatus() : Save(row, before, after);
      if (status.ok()) Count(row.key, erased);
      if (!absl::IsAborted(status) && !IsPruned(status)) return status;
      ASSIGN_OR_RETURN(row.value, store_.Get(row.table, row.key));
    }
    return absl::OkStatus();
  }

  // Players come before labels, so their seats are known by then.
  Erased Erase(Identities& identities) const {
    Erased erased;
    for (Identity& identity : *identities.mutable_entries()) {
      if (IsErased(identity)) continue;
      if (identity.has_seat() && identity.value() == erasure_.player) {
        erased.seats.push_back(identity.seat());
        EraseIdentity(identity, /*with_name=*/false);
      } else if (identity.has_label() && MustGo(identity, erased.seats)) {
        ++erased.labels;
        EraseIdentity(identity, /*with_name=*/erasure_.IsNamedIn(identity.label()));
      }
    }
    return erased;
  }

  bool MustGo(const Identity& label, const std::vector<uint32_t>& seats) const {
    const bool named = erasure_.IsNamedIn(label.label()) || erasure_.IsNamedIn(label.value());
    if (seats.empty()) return named && erasure_.IsDistinctive();
    return named || std::ranges::count(request_.labels(), label.label()) > 0 ||
           std::ranges::any_of(seats,
                               [&](uint32_t seat) { return DescribesSeat(label.label(), seat); });
  }

  absl::Status Save(const Row& row, const Identities& before, const Identities& after) {
    ASSIGN_OR_RETURN(const StoredMatch match, store_.GetMatch(row.key));
    ASSIGN_OR_RETURN(Transaction transaction, Unindex(store_, match.number, before, after));
    transaction.conditions.push_back(row);
    transaction.writes.push_back({row.table, row.key, after.SerializeAsString()});
    return store_.CommitAndWait(std::move(transaction));
  }

  // Damage to somebody else's match must not stand in the way.
  absl::Status SkipDamaged(const Row& row) const {
    if (row.value->find(erasure_.player) == std::string::npos) return absl::OkStatus();
    return Damaged("the players and labels of match {} hold the id, but do not decode",
                   Quote(row.key));
  }

  void Count(const std::string& match, const Erased& erased) {
    if (!erased.seats.empty()) played_.insert(match);
    totals_.set_matches(totals_.matches() + 1);
    totals_.set_labels(totals_.labels() + erased.labels);
    if (erasure_.IsNamedIn(match)) {
      totals_.set_matches_named_after_player(totals_.matches_named_after_player() + 1);
    }
  }

  Store& store_;
  const Erasure& erasure_;
  const v1::ErasePlayerRequest& request_;
  const bool dry_run_;
  v1::ErasePlayerResponse totals_;
  std::set<std::string> played_;
};

}  // namespace

absl::StatusOr<v1::ErasePlayerResponse> ErasePlayer(Store& store, std::span<const Eraser> erasers,
                                                    const v1::ErasePlayerRequest& request) {
  if (request.player().empty()) return Invalid("player: an id is required");
  RETURN_IF_ERROR(
      CheckLimit("a player's id", request.player().size(), limits::kNameBytes, "bytes"));
  Erasure erasure{.player = request.player()};
  ASSIGN_OR_RETURN(erasure.person, FindPerson(store, erasure.player));
  if (request.dry_run() || !erasure.IsDistinctive()) {
    MatchEraser survey(store, erasure, request, /*dry_run=*/true);
    auto found = survey.EraseEverywhere();
    if (request.dry_run() || !found.ok()) return found;
    erasure.matches = survey.TakePlayed();
  }

  // The matches and the reference go last, so that a repeat after a crash can still find them.
  for (const Eraser& eraser : erasers) RETURN_IF_ERROR(eraser(erasure));
  ASSIGN_OR_RETURN(auto totals,
                   MatchEraser(store, erasure, request, /*dry_run=*/false).EraseEverywhere());
  RETURN_IF_ERROR(ForgetPerson(store, erasure.player));
  if (request.staff()) RETURN_IF_ERROR(ForgetPerson(store, StaffName(erasure.player)));
  // Even if nothing was found: the call that found it may have crashed just here.
  if (!request.skip_compaction()) RETURN_IF_ERROR(store.Compact());
  return totals;
}

}  // namespace scoresheet
