#include "services/audit/erasure/erase.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/matches/challenges/board.h"
#include "services/matches/challenges/challenge.h"
#include "services/matches/identities.h"
#include "services/matches/index/indexer.h"

namespace scoresheet {
namespace {

using storage::v1::Identity;

// Whether a label describes whoever is in a seat: `seat0.rating`, or PGN's `WhiteFideId`, but
// not `whitelist`.
bool DescribesSeat(const std::string& label, uint32_t seat) {
  constexpr std::array kPgnSides = {"White", "Black"};
  if (label.starts_with(fmt::format("seat{}.", seat))) return true;
  if (seat >= kPgnSides.size()) return false;
  const std::string side = kPgnSides[seat];
  return absl::StartsWithIgnoreCase(label, side) && !absl::ascii_islower(label[side.size()]);
}

// Whether a label leads to a page elsewhere, which may show the players: PGN's `Site` often does.
bool IsLink(const Identity& label) {
  const std::string& text = label.value();
  const size_t scheme = text.find("://");
  const bool has_path = scheme != std::string::npos && text.find('/', scheme + 3) < text.size() - 1;
  return has_path || label.label() == "GameId";
}

absl::StatusOr<std::set<std::string>> ChallengeIds(const Store& store) {
  std::set<std::string> ids;
  const Row first = ChallengeRow("");
  RETURN_IF_ERROR(
      store.ForEachRow(first.table, first.key, ChallengeRow("\xff").key, [&](Row&& row) {
        ids.insert(row.key.substr(first.key.size()));
        return absl::OkStatus();
      }));
  return ids;
}

// Adds the players that only refused uploads name, and challenges as a refusal quotes them.
absl::Status AddLongerIds(const Store& store, const std::set<std::string>& challenges,
                          Erasure& erasure) {
  ASSIGN_OR_RETURN(const auto players, FindPlayers(store, ""));
  const auto add = [&erasure](const std::string& id) {
    if (IsLongerId(id, erasure.player)) erasure.longer_ids.insert(id);
  };
  for (const auto& [id, person] : players) add(id);
  for (const std::string& id : challenges) add("challenge " + Quote(id));
  return absl::OkStatus();
}

// Erases the player from matches' players and labels.
class MatchEraser {
 public:
  MatchEraser(Store& store, const Erasure& erasure, const v1::ErasePlayerRequest& request,
              const std::set<std::string>& challenges)
      : store_(store), erasure_(erasure), request_(request), challenges_(challenges) {}

  struct SearchResult {
    std::vector<std::string> matches;  // Those that would change.
    std::set<std::string> played;
    std::set<std::string> longer_ids;
    uint64_t unreadable = 0;
    absl::Status damage;  // Of an unreadable one that holds the id.
  };

  absl::StatusOr<SearchResult> FindMatches() const {
    SearchResult found;
    RETURN_IF_ERROR(store_.ForEachRow(Table::kIdentities, "", "", [&](Row row) -> absl::Status {
      Identities identities;
      if (!identities.ParseFromString(*row.value)) {
        ++found.unreadable;
        if (row.value->find(erasure_.player) == std::string::npos) return absl::OkStatus();
        found.played.insert(row.key);
        found.damage.Update(Damaged(
            "the players and labels of match {} hold the id, but do not decode", Quote(row.key)));
        return absl::OkStatus();
      }
      for (const Identity& one : identities.entries()) {
        if (one.has_seat() && IsLongerId(one.value(), erasure_.player)) {
          found.longer_ids.insert(one.value());
        }
      }
      const bool played = !SeatsIn(identities).empty();
      if (played) found.played.insert(row.key);
      const auto is_player_id = [&](const Identity& one) { return IsPlayerId(one); };
      if (played || std::ranges::any_of(identities.entries(), is_player_id)) {
        found.matches.push_back(std::move(row.key));
      }
      return absl::OkStatus();
    }));
    return found;
  }

  absl::Status EraseIn(const std::string& match, v1::ErasePlayerResponse& totals) const {
    const absl::Status status = RetryOnConflict([&] { return TryToEraseIn(match, totals); });
    return IsPruned(status) ? absl::OkStatus() : status;
  }

 private:
  std::vector<uint32_t> SeatsIn(const Identities& identities) const {
    std::vector<uint32_t> seats;
    for (const Identity& identity : identities.entries()) {
      if (identity.has_seat() && identity.value() == erasure_.player) {
        seats.push_back(identity.seat());
      }
    }
    return seats;
  }

  // The only labels erased from other players' matches. An id can be an ordinary word, such as
  // "blitz".
  bool IsPlayerId(const Identity& label) const {
    return label.value() == erasure_.player && erasure_.IsDistinctive() && !NamesChallenge(label);
  }

  // The service's own label, which is about no person.
  bool NamesChallenge(const Identity& label) const {
    return label.label() == kChallengeLabel && label.is_public() &&
           challenges_.contains(label.value());
  }

  // Whether it gives an opponent's own name or address, such as "jo.ann@example.com" beside "ann".
  bool NamesOpponent(const Identity& label, const Identities& identities) const {
    const std::string& value = label.value();
    // For "ann", "ann@example.com" may well be her own.
    const bool by_address = erasure_.player.find('@') != std::string::npos;
    const std::string name = by_address ? value : value.substr(0, value.find('@'));
    const auto is_described = [&](const Identity& one) {
      return IsOtherPlayer(one) && DescribesSeat(label.label(), one.seat());
    };
    return value.find_first_of(" \t\n,;:/|=") == std::string::npos &&
           IsLongerId(name, erasure_.player) &&
           std::ranges::any_of(identities.entries(), is_described);
  }

  bool IsOtherPlayer(const Identity& one) const {
    return one.has_seat() && !IsErased(one) && one.value() != erasure_.player;
  }

  bool NamesPlayer(const Identity& label, const Identities& identities) const {
    if (NamesChallenge(label)) return false;
    return erasure_.IsNamedIn(label.label()) ||
           (erasure_.IsNamedIn(label.value()) && !NamesOpponent(label, identities));
  }

  bool ShouldErase(const Identity& label, const Identities& identities,
                   const std::vector<uint32_t>& seats, bool alone) const {
    if (seats.empty()) return IsPlayerId(label);
    return (alone && !label.is_public()) || IsLink(label) || NamesPlayer(label, identities) ||
           std::ranges::count(request_.labels(), label.label()) > 0 ||
           std::ranges::any_of(seats,
                               [&](uint32_t seat) { return DescribesSeat(label.label(), seat); });
  }

  absl::Status TryToEraseIn(const std::string& id, v1::ErasePlayerResponse& totals) const {
    Row row{Table::kIdentities, id};
    ASSIGN_OR_RETURN(row.value, store_.Get(row.table, id));
    ASSIGN_OR_RETURN(const StoredMatch match, store_.GetMatch(id));
    Identities before;
    if (!before.ParseFromString(row.value.value_or(""))) {
      return Damaged("the players and labels of match {} do not decode", Quote(id));
    }
    const std::vector<uint32_t> seats = SeatsIn(before);
    // With nobody else left in it, no later erasure could find this match's labels.
    const auto is_other_player = [&](const Identity& one) { return IsOtherPlayer(one); };
    // If the header cannot tell, erasing too much is the lesser harm.
    storage::v1::MatchHeader header;
    const bool alone = !header.ParseFromString(match.header) || header.solo() ||
                       std::ranges::none_of(before.entries(), is_other_player);

    Identities after = before;
    size_t labels = 0;
    for (Identity& identity : *after.mutable_entries()) {
      if (identity.has_seat() && identity.value() == erasure_.player) {
        EraseIdentity(identity, /*with_name=*/false);
      } else if (identity.has_label() && !IsErased(identity) &&
                 ShouldErase(identity, before, seats, alone)) {
        ++labels;
        EraseIdentity(identity, /*with_name=*/erasure_.IsNamedIn(identity.label()));
      }
    }
    if (seats.empty() && labels == 0) return absl::OkStatus();
    if (!erasure_.dry_run) {
      ASSIGN_OR_RETURN(Transaction transaction, Unindex(store_, match.number, before, after));
      if (!seats.empty() && !header.challenge().empty()) {
        // It may have been uploaded since the boards were cleared.
        RETURN_IF_ERROR(RemoveFromBoard(store_, id, transaction));
      }
      transaction.conditions.push_back(row);
      transaction.writes.push_back({row.table, id, after.SerializeAsString()});
      RETURN_IF_ERROR(store_.CommitAndWait(std::move(transaction)));
    }
    totals.set_matches(totals.matches() + 1);
    totals.set_labels(totals.labels() + labels);
    if (erasure_.IsNamedIn(id)) {
      totals.set_matches_named_after_player(totals.matches_named_after_player() + 1);
    }
    return absl::OkStatus();
  }

  Store& store_;
  const Erasure& erasure_;
  const v1::ErasePlayerRequest& request_;
  const std::set<std::string>& challenges_;
};

// Damage to one record must not keep the name in all the others, so it is set aside until the end.
absl::Status DeferDamage(const absl::Status& status, absl::Status& damage) {
  if (!absl::IsDataLoss(status)) return status;
  damage.Update(status);
  return absl::OkStatus();
}

// A fork can copy the name to a key that a scan has passed, so this repeats until a scan finds
// none.
absl::Status EraseFromMatches(const MatchEraser& eraser, MatchEraser::SearchResult found,
                              bool dry_run, v1::ErasePlayerResponse& totals) {
  constexpr int kMaxPasses = 32;
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    totals.set_matches_unreadable(found.unreadable);
    for (const std::string& match : found.matches) {
      RETURN_IF_ERROR(DeferDamage(eraser.EraseIn(match, totals), found.damage));
    }
    if (dry_run || found.matches.empty() || !found.damage.ok()) return found.damage;
    ASSIGN_OR_RETURN(found, eraser.FindMatches());
  }
  return Refuse(v1::REASON_OVERLOADED,
                "new matches keep naming the player: close their account, and erase again");
}

absl::StatusOr<uint64_t> EraseReference(Store& store, const std::string& name, bool dry_run) {
  ASSIGN_OR_RETURN(const PersonRef person, FindPerson(store, name));
  if (!dry_run) RETURN_IF_ERROR(ForgetPerson(store, name));
  return person == kNobody ? 0 : 1;
}

// True of "will", "Nf3" and "follow-up", but not of "ann@example.com".
bool MayBeAWord(const std::string& id) {
  constexpr size_t kShortBytes = 10;
  return id.size() <= kShortBytes || std::ranges::none_of(id, [](char c) {
           return absl::ascii_isdigit(c) || absl::ascii_ispunct(c);
         });
}

// Only a reader can tell "She will appeal" from "will cheated", and either mistake is for good.
absl::Status CheckNoMentions(std::span<const Eraser> erasers, Erasure erasure) {
  erasure.dry_run = true;
  Erasure own = erasure;
  own.everywhere = false;
  for (const Eraser& eraser : erasers) {
    const absl::StatusOr<uint64_t> counted = eraser(erasure);
    if (absl::IsDataLoss(counted.status())) continue;  // The erasure itself reports it.
    ASSIGN_OR_RETURN(const uint64_t all_records, counted);
    if (all_records == 0) continue;
    ASSIGN_OR_RETURN(const uint64_t own_records, eraser(own));
    if (all_records <= own_records) continue;
    return Invalid(
        "player: {} is also a word in notes, attempts or reports about other people's matches. "
        "Repeat with `force` (--force) to erase it there too, or with `keep_mentions` "
        "(--keep-mentions) to leave it",
        Quote(erasure.player));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ErasePlayerResponse> ErasePlayer(Store& store, std::span<const Eraser> erasers,
                                                    ErasureLog& log,
                                                    const v1::ErasePlayerRequest& request) {
  if (request.player().empty()) return Invalid("player: an id is required");
  RETURN_IF_ERROR(
      CheckLimit("a player's id", request.player().size(), limits::kNameBytes, "bytes"));
  if (request.force() && request.keep_mentions()) {
    return Invalid("give force or keep_mentions, not both");
  }
  Erasure erasure{.player = request.player(),
                  .staff = request.staff(),
                  .dry_run = request.dry_run(),
                  .everywhere = !request.keep_mentions()};
  ASSIGN_OR_RETURN(const std::set<std::string> challenges, ChallengeIds(store));
  const MatchEraser matches(store, erasure, request, challenges);
  ASSIGN_OR_RETURN(MatchEraser::SearchResult found, matches.FindMatches());
  erasure.matches = std::move(found.played);
  erasure.longer_ids = std::move(found.longer_ids);
  RETURN_IF_ERROR(AddLongerIds(store, challenges, erasure));
  if (erasure.everywhere && !request.force() && MayBeAWord(erasure.player)) {
    RETURN_IF_ERROR(CheckNoMentions(erasers, erasure));
    erasure.everywhere = false;
  }

  v1::ErasePlayerResponse totals;
  absl::Status damage;
  const auto count = [&](const absl::StatusOr<uint64_t>& records) {
    totals.set_other_records(totals.other_records() + records.value_or(0));
    return DeferDamage(records.status(), damage);
  };
  // The matches and the reference go last, so that a repeat after a crash can still find them.
  const auto erase = [&]() -> absl::Status {
    for (const Eraser& eraser : erasers) RETURN_IF_ERROR(count(eraser(erasure)));
    RETURN_IF_ERROR(
        DeferDamage(EraseFromMatches(matches, std::move(found), erasure.dry_run, totals), damage));
    RETURN_IF_ERROR(count(EraseReference(store, erasure.player, erasure.dry_run)));
    if (erasure.staff) {
      RETURN_IF_ERROR(count(EraseReference(store, StaffName(erasure.player), erasure.dry_run)));
    }
    // Even if nothing was found: a backup may hold it, or the call that found it may have crashed
    // before this or the compaction.
    v1::ErasePlayerRequest again = request;
    again.set_keep_mentions(!erasure.everywhere);
    return erasure.dry_run ? absl::OkStatus() : log.Append(again);
  };
  RETURN_IF_ERROR(Within("the erasure is not finished, and must be repeated", erase()));
  const absl::Status compacted =
      erasure.dry_run || request.skip_compaction() ? absl::OkStatus() : store.Compact();
  RETURN_IF_ERROR(Within(erasure.dry_run ? "an erasure would be incomplete"
                                         : "the player is erased only from what can be read",
                         damage));
  RETURN_IF_ERROR(Within(
      "the player is erased, but the files hold the name until `scoresheet compact` succeeds",
      compacted));
  return totals;
}

}  // namespace scoresheet
