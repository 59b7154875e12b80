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
std::string SeedPrefix(std::string_view seed) {
  return fmt::format("open-seed/{:016x}", Xxh3(seed));
}

}  // namespace

Row ChallengeSeedRow(std::string_view seed, std::string_view challenge) {
  return {Table::kSecrets, (SeedPrefix(seed) + kChallengeMark).append(challenge), ""};
}

std::string SeedHolderText(std::string_view holder) {
  return holder.starts_with(kChallengeMark) ? "challenge " + Quote(holder.substr(1))
                                            : "match " + Quote(holder);
}

std::optional<Row> OpenSeedRow(const MatchRecord& match, const RulesetInfo& rules) {
  if (rules.perfect_information || !match.witnessed() ||
      match.header.seed_source() == v1::SEED_SOURCE_SERVER) {
    return std::nullopt;
  }
  Row row{Table::kSecrets, SeedPrefix(match.header.seed()) + match.id};
  if (!match.finished()) row.value = "";
  return row;
}

absl::StatusOr<std::string> FindOpenMatchWithSeed(const Store& store, const MatchRecord& match) {
  const std::string prefix = SeedPrefix(match.header.seed());
  for (std::string from = prefix;;) {
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSecrets, from, prefix + '\xff', 1));
    if (rows.empty()) return "";
    from = rows[0].key + '\0';
    std::string id = rows[0].key.substr(prefix.size());
    if (id.starts_with(kChallengeMark)) return id;
    // A match that ended while `ListOpenSeeds` ran has kept its row.
    const absl::StatusOr<StoredMatch> stored = store.GetMatch(id);
    if (absl::IsNotFound(stored.status())) continue;
    if (!stored.ok() || !MatchRecord::Parse(*stored).value_or(MatchRecord()).finished()) return id;
  }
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
      if (auto row = OpenSeedRow(*match, terms.ok() ? terms->ruleset->info() : unknown_rules)) {
        transaction.writes.push_back(*std::move(row));
      }
    }
    if (!transaction.writes.empty()) RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  }
}

}  // namespace scoresheet
