#include "services/matches/challenges/board.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/matches/challenges/ranked_set.h"
#include "services/matches/identities.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

std::string SortableBytes(uint64_t number) {
  std::string bytes;
  for (int shift = 56; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(number >> shift));
  return bytes;
}

// Keys hold no names, which would outlast an erasure in the store's own indexes.
std::string PlayerHash(std::string_view player) {
  return std::string(AsBytes(Sha256({player})).substr(0, 16));
}

// A run that has a score.
struct ScoredRun {
  static absl::StatusOr<ScoredRun> Parse(const std::optional<std::string>& value) {
    ScoredRun run;
    if (value && Decode(*value, run)) return run;
    return Damaged("a run on a leaderboard does not decode");
  }

  // The better run sorts first. The bits of a positive double sort as its value does, and those of
  // a negative one in reverse.
  std::string SortKey() const {
    const auto bits = std::bit_cast<uint64_t>((lowest ? score : -score) + 0.0);  // No -0.
    const uint64_t sign = uint64_t{1} << 63;
    return SortableBytes((bits & sign) != 0 ? ~bits : bits | sign) + SortableBytes(order) + match;
  }

  std::string ActionsPrefix() const { return "a" + Encode(challenge, actions); }
  std::string ActionsKey() const { return ActionsPrefix() + SortableBytes(order) + match; }

  static void Fields(auto& self, auto& visit) {
    visit(self.challenge, self.match, self.player, self.score, self.lowest, self.order,
          self.actions);
  }

  std::string challenge;
  std::string match;
  std::string player;  // Hashed.
  double score = 0;
  bool lowest = false;
  uint64_t order = 0;
  Bytes32 actions{};
};

std::string ScoredRunKey(std::string_view match) { return fmt::format("m{}", match); }

std::string VoidedActionsKey(std::string_view challenge, const Bytes32& actions) {
  return "v" + Encode(challenge, actions);
}

RankedSet BestRuns(const Store& store, std::string_view challenge) {
  return {store, Table::kChallenges, "b" + Encode(challenge)};
}

// One player in one challenge. Each change to their runs rewrites this row, on condition that it is
// as it was read, which settles every race between two such changes.
struct Standing {
  static absl::StatusOr<Standing> Read(const Store& store, std::string_view challenge,
                                       const std::string& player) {
    Standing standing{.as_read = {Table::kChallenges, "p" + player + std::string(challenge)},
                      .runs_prefix = "r" + player + Encode(challenge)};
    Row& row = standing.as_read;
    ASSIGN_OR_RETURN(row.value, store.Get(row.table, row.key));
    if (row.value && !Decode(*row.value, standing.tries, standing.revision)) {
      return Damaged("a player's tries in challenge {} do not decode", Quote(challenge));
    }
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kChallenges, standing.runs_prefix + 'k',
                                                 standing.runs_prefix + 'l', 2));
    for (const Row& run : rows) {
      ASSIGN_OR_RETURN(standing.best.emplace_back(), ScoredRun::Parse(run.value));
    }
    return standing;
  }

  void AddTo(Transaction& transaction) const {
    transaction.conditions.push_back(as_read);
    transaction.writes.push_back({as_read.table, as_read.key, Encode(tries, revision + 1)});
  }

  // Best first.
  absl::StatusOr<std::vector<ScoredRun>> ReadAllRuns(const Store& store) const {
    std::vector<ScoredRun> runs;
    const auto add = [&runs](Row&& row) -> absl::Status {
      ASSIGN_OR_RETURN(runs.emplace_back(), ScoredRun::Parse(row.value));
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(
        store.ForEachRow(Table::kChallenges, runs_prefix + 'k', runs_prefix + 'l', add));
    return runs;
  }

  // Those that a run has whether or not it is its player's best.
  std::vector<Row> RowsOf(const ScoredRun& run) const {
    return {{Table::kChallenges, ScoredRunKey(run.match), Encode(run)},
            {Table::kChallenges, runs_prefix + 'k' + run.SortKey(), Encode(run)},
            {Table::kChallenges, run.ActionsKey(), Encode(run)}};
  }

  Row as_read;
  std::string runs_prefix;
  uint32_t tries = 0;
  uint64_t revision = 0;
  std::vector<ScoredRun> best;  // Their best two.
};

// Empty unless an earlier run of another player has the same actions.
absl::StatusOr<std::string> FindOriginal(const Store& store, const ScoredRun& run) {
  for (std::string from = run.ActionsPrefix();;) {
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kChallenges, from, run.ActionsKey(), 4));
    if (rows.empty()) return "";
    for (const Row& row : rows) {
      ASSIGN_OR_RETURN(ScoredRun earlier, ScoredRun::Parse(row.value));
      if (earlier.player != run.player) return std::move(earlier.match);
    }
    from = rows.back().key + '\0';
  }
}

// Empty if the run has just been erased or pruned.
absl::StatusOr<std::string> PlayerOfRun(const Store& store, const ScoredRun& run) {
  ASSIGN_OR_RETURN(const auto row, store.Get(Table::kIdentities, run.match));
  Identities identities;
  if (!identities.ParseFromString(row.value_or(""))) {
    return Damaged("the player of match {} does not decode", Quote(run.match));
  }
  return identities.entries().empty() ? "" : identities.entries(0).value();
}

absl::Status RemoveRun(const Store& store, std::string_view match, bool voided,
                       Transaction& transaction) {
  Row found{Table::kChallenges, ScoredRunKey(match)};
  ASSIGN_OR_RETURN(found.value, store.Get(found.table, found.key));
  if (!found.value) return absl::OkStatus();
  ASSIGN_OR_RETURN(const ScoredRun run, ScoredRun::Parse(found.value));
  ASSIGN_OR_RETURN(const Standing standing, Standing::Read(store, run.challenge, run.player));
  transaction.conditions.push_back(std::move(found));
  standing.AddTo(transaction);

  std::vector<ScoredRun> runs = standing.best;
  if (voided) {
    ASSIGN_OR_RETURN(runs, standing.ReadAllRuns(store));
    transaction.writes.push_back(
        {Table::kChallenges, VoidedActionsKey(run.challenge, run.actions), ""});
  }
  const auto remove = [&](const ScoredRun& gone) {
    for (const Row& row : standing.RowsOf(gone)) transaction.writes.push_back({row.table, row.key});
  };
  remove(run);
  const ScoredRun* next = nullptr;  // The best that stays.
  for (const ScoredRun& other : runs) {
    if (other.match == match) continue;
    if (voided && other.actions == run.actions) {
      remove(other);
    } else if (next == nullptr) {
      next = &other;
    }
  }
  if (standing.best.empty() || (next != nullptr && next->match == standing.best[0].match)) {
    return absl::OkStatus();
  }
  RankedSet board = BestRuns(store, run.challenge);
  board.Erase(standing.best[0].SortKey());
  if (next != nullptr) board.Insert(next->SortKey(), Encode(*next));
  std::move(board).AddChangesTo(transaction);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddToBoard(const Store& store, const v1::Challenge& challenge, const NewRun& run,
                        Transaction& transaction) {
  Row voided{Table::kChallenges, VoidedActionsKey(challenge.challenge(), run.actions)};
  ASSIGN_OR_RETURN(voided.value, store.Get(voided.table, voided.key));
  if (voided.value) {
    return Refuse(v1::REASON_NOT_ALLOWED, "a run with the same seed and actions has been voided");
  }
  transaction.conditions.push_back(std::move(voided));
  const std::string player = PlayerHash(run.player);
  ASSIGN_OR_RETURN(Standing standing, Standing::Read(store, challenge.challenge(), player));
  if (challenge.tries() > 0 && standing.tries >= challenge.tries()) {
    return Refuse(v1::REASON_LIMIT_EXCEEDED,
                  "no tries are left: challenge {} allows each player {}",
                  Quote(challenge.challenge()), challenge.tries());
  }
  ++standing.tries;
  standing.AddTo(transaction);
  if (!run.score) return absl::OkStatus();

  const ScoredRun added{challenge.challenge(), run.match, player,     *run.score,
                        challenge.lowest(),    run.order, run.actions};
  for (Row& row : standing.RowsOf(added)) transaction.writes.push_back(std::move(row));
  if (!standing.best.empty() && standing.best[0].SortKey() < added.SortKey()) {
    return absl::OkStatus();
  }
  RankedSet board = BestRuns(store, added.challenge);
  if (!standing.best.empty()) board.Erase(standing.best[0].SortKey());
  board.Insert(added.SortKey(), Encode(added));
  std::move(board).AddChangesTo(transaction);
  return absl::OkStatus();
}

absl::Status RemoveFromBoard(const Store& store, std::string_view match, Transaction& transaction) {
  return RemoveRun(store, match, /*voided=*/false, transaction);
}

absl::Status VoidOnBoard(const Store& store, std::string_view match, Transaction& transaction) {
  return RemoveRun(store, match, /*voided=*/true, transaction);
}

absl::StatusOr<uint32_t> TriesUsed(const Store& store, std::string_view challenge,
                                   std::string_view player) {
  ASSIGN_OR_RETURN(const Standing standing, Standing::Read(store, challenge, PlayerHash(player)));
  return standing.tries;
}

absl::Status ReadBoard(const Store& store, const v1::GetLeaderboardRequest& request,
                       bool with_same_as, v1::GetLeaderboardResponse& response) {
  const RankedSet board = BestRuns(store, request.challenge());
  ASSIGN_OR_RETURN(const uint64_t size, board.Size());
  response.set_players(size);
  const uint64_t limit = request.limit();
  uint64_t rank = request.offset();
  if (request.has_around()) {
    ASSIGN_OR_RETURN(const Standing standing,
                     Standing::Read(store, request.challenge(), PlayerHash(request.around())));
    if (standing.best.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const uint64_t above, board.CountBefore(standing.best[0].SortKey()));
    rank = std::min(above - std::min(above, limit / 2), size - std::min(size, limit));
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> values, board.Slice(rank, limit));
  for (const std::string& value : values) {
    ASSIGN_OR_RETURN(const ScoredRun run, ScoredRun::Parse(value));
    ASSIGN_OR_RETURN(std::string player, PlayerOfRun(store, run));
    if (player.empty()) continue;
    v1::Place& place = *response.add_places();
    place.set_rank(++rank);
    place.set_player(std::move(player));
    place.set_score(run.score);
    place.set_match(run.match);
    *place.mutable_uploaded_at() = ToTimestamp(static_cast<int64_t>(run.order >> kUploadOrderBits));
    if (!with_same_as) continue;
    ASSIGN_OR_RETURN(std::string original, FindOriginal(store, run));
    if (!original.empty()) place.set_same_as(std::move(original));
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> EraseFromBoards(Store& store, const Erasure& erasure) {
  const std::string player = PlayerHash(erasure.player);
  // Removes their best run or, once there is none, their count of tries. True after that.
  const auto remove_one = [&](const std::string& challenge) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const Standing standing, Standing::Read(store, challenge, player));
    Transaction transaction{.conditions = {standing.as_read}};
    if (standing.best.empty()) {
      transaction.writes.push_back({standing.as_read.table, standing.as_read.key});
    } else {
      RETURN_IF_ERROR(RemoveFromBoard(store, standing.best[0].match, transaction));
      if (transaction.writes.empty()) return Refuse(v1::REASON_STALE_STATE, "the run is gone");
    }
    RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
    return standing.best.empty();
  };
  uint64_t challenges = 0;
  const std::string prefix = "p" + player;
  const auto erase = [&](Row&& row) -> absl::Status {
    ++challenges;
    for (bool done = erasure.dry_run; !done;) {
      ASSIGN_OR_RETURN(done,
                       RetryOnConflict([&] { return remove_one(row.key.substr(prefix.size())); }));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(store.ForEachRow(Table::kChallenges, prefix, prefix + '\xff', erase));
  return challenges;
}

}  // namespace scoresheet
