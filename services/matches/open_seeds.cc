#include "services/matches/open_seeds.h"

#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/matches/index/search.h"

namespace scoresheet {
namespace {

// docs/internals/tables.md describes the rows.
constexpr char kSeedsListedKey[] = "open-seeds-listed";
constexpr char kChallengeMark = '!';  // No id has it.
std::string SeedPrefix(std::string_view seed_key) { return fmt::format("open-seed/{}", seed_key); }

std::vector<Row> HolderRows(std::string_view seed, const std::string& holder, bool open) {
  const std::string prefix = SeedPrefix(SeedKey(seed));
  if (!open) return {{Table::kSecrets, prefix + holder}};
  return {{Table::kSecrets, prefix + holder, ""}, {Table::kSecrets, prefix, holder}};
}

// A match that cannot be read may be.
bool IsOpen(const Store& store, const std::string& id) {
  const absl::StatusOr<StoredMatch> stored = store.GetMatch(id);
  if (!stored.ok()) return !absl::IsNotFound(stored.status());
  return !MatchRecord::Parse(*stored).value_or(MatchRecord()).finished();
}

absl::StatusOr<std::string> ScanForOpenMatch(const Store& store, const std::string& prefix) {
  for (std::string from = prefix + '\0';;) {
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSecrets, from, prefix + '\xff', 1));
    if (rows.empty()) return "";
    from = rows[0].key + '\0';
    // A match that ended while `ListOpenSeeds` ran has kept its row.
    std::string id = rows[0].key.substr(prefix.size());
    if (IsChallenge(id) || IsOpen(store, id)) return id;
  }
}

}  // namespace

std::string SeedKey(const MatchRecord& match) { return SeedKey(match.header.seed()); }
std::string SeedKey(std::string_view seed) { return fmt::format("{:016x}", Xxh3(seed)); }

bool IsChallenge(std::string_view holder) { return holder.starts_with(kChallengeMark); }

bool IsSpoiler(const MatchRecord& match) {
  if (match.header.challenge().empty()) return IsChallenge(match.seed_shared_with);
  return match.challenge_open || !match.seed_shared_with.empty();
}

std::vector<Row> OpenSeedRows(const MatchRecord& match, const RulesetInfo& rules) {
  if (rules.perfect_information || !match.witnessed() || !match.header.challenge().empty() ||
      match.header.seed_source() == v1::SEED_SOURCE_SERVER) {
    return {};
  }
  return HolderRows(match.header.seed(), match.id, !match.finished());
}

std::vector<Row> ChallengeSeedRows(std::string_view seed, std::string_view challenge, bool open) {
  return HolderRows(seed, kChallengeMark + std::string(challenge), open);
}

std::string SeedHolderText(std::string_view holder) {
  return IsChallenge(holder) ? "challenge " + Quote(holder.substr(1)) : "match " + Quote(holder);
}

// A scan steps over the deleted row of each match that has ended, until those are compacted. So the
// seed's own row remembers the answer, and a scan is needed only once that match has ended too.
absl::StatusOr<std::string> FindOpenMatchWithSeed(Store& store, std::string_view seed_key) {
  Row last{Table::kSecrets, SeedPrefix(seed_key)};
  ASSIGN_OR_RETURN(last.value, store.Get(last.table, last.key));
  if (!last.value) return "";
  const std::string& holder = *last.value;
  if (IsChallenge(holder)) {
    ASSIGN_OR_RETURN(const auto listed, store.Get(last.table, last.key + holder));
    if (listed) return holder;
  } else if (IsOpen(store, holder)) {
    return holder;
  }

  ASSIGN_OR_RETURN(std::string open, ScanForOpenMatch(store, last.key));
  Row next{last.table, last.key};
  if (!open.empty()) next.value = open;
  // A match that begins meanwhile fails the condition. After any failure, the next lookup scans.
  store.Commit({.conditions = {last}, .writes = {next}}, [](const absl::Status&) {});
  return open;
}

absl::StatusOr<std::string> FindOpenChallengeWithSeed(const Store& store,
                                                      std::string_view seed_key) {
  const std::string prefix = SeedPrefix(seed_key);
  const std::string begin = prefix + kChallengeMark;
  ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSecrets, begin, begin + '\xff', 1));
  return rows.empty() ? std::string() : rows[0].key.substr(prefix.size());
}

absl::Status ListOpenSeeds(const MatchRepository& repository) {
  Store& store = repository.store();
  ASSIGN_OR_RETURN(const auto listed, store.Get(Table::kSecrets, kSeedsListedKey));
  if (listed) return absl::OkStatus();
  v1::MatchFilter open;
  open.set_finished(false);
  const RulesetInfo unknown_rules;
  for (std::string cursor;;) {
    ASSIGN_OR_RETURN(const auto batch, FindMatches(store, open, cursor, 1024));
    if (batch.empty())
      return store.CommitAndWait({.writes = {{Table::kSecrets, kSeedsListedKey, ""}}});
    cursor = batch.back().cursor;
    Transaction transaction;
    for (const StoredMatch& stored : batch) {
      const absl::StatusOr<MatchRecord> match = MatchRecord::Parse(stored);
      if (!match.ok() || match->finished()) continue;
      const absl::StatusOr<Terms> terms = repository.TermsOf(*match);
      for (Row& row : OpenSeedRows(*match, terms.ok() ? terms->ruleset->info() : unknown_rules)) {
        transaction.writes.push_back(std::move(row));
      }
    }
    if (!transaction.writes.empty()) RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  }
}

}  // namespace scoresheet
