#include "services/matches/index/indexer.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <set>

#include "engine/core/status.h"
#include "services/base/secrets.h"
#include "services/matches/index/format.h"
#include "services/matches/search_key.h"

namespace scoresheet {
namespace indexing {
namespace {

std::vector<Term> IdentityTerms(const Identities& identities) {
  std::vector<Term> terms;
  for (const storage::v1::Identity& identity : identities.entries()) {
    if (IsErased(identity)) continue;
    const auto add = [&](std::string_view value) {
      terms.push_back(identity.has_seat() ? TermOf(Field::kPlayer, value)
                                          : TermOf(Field::kLabel, identity.label(), value));
    };
    const std::string_view key = SearchKey(identity.value());
    add(key);
    // An erasure must also clear the rows that 0.1.0 wrote, until they are made again.
    if (key != identity.value()) add(identity.value());
  }
  return terms;
}

std::vector<Term> MatchTerms(const MatchRecord& match, const Identities& identities) {
  std::vector<Term> terms = IdentityTerms(identities);
  terms.push_back(TermOf(Field::kGame, match.header.game()));
  terms.push_back(TermOf(Field::kVersion, match.header.game(), match.header.version()));
  terms.push_back(TermOf(Field::kOrigin, match.header.origin()));
  const v1::Outcome& outcome = match.summary.outcome();
  terms.push_back(match.finished() ? TermOf(Field::kEndReason, outcome.reason())
                                   : TermOf(Field::kOpen));
  for (const uint32_t seat : outcome.winners()) terms.push_back(TermOf(Field::kWinner, seat));
  if (match.finished() && outcome.winners().empty()) terms.push_back(TermOf(Field::kNoWinner));
  return terms;
}

absl::Status ForEachMatch(const Store& store, uint64_t segment, const Places& places,
                          const std::function<absl::Status(const StoredMatch&)>& visit) {
  std::vector<uint64_t> numbers;
  for (size_t place = 0; place < places.size(); ++place) {
    if (places[place]) numbers.push_back(segment * kSegmentMatches + place);
  }
  for (std::span<const uint64_t> rest = numbers; !rest.empty();) {
    ASSIGN_OR_RETURN(const std::vector<StoredMatch> matches, store.GetMatches(rest));
    if (matches.empty()) break;
    for (const StoredMatch& match : matches) RETURN_IF_ERROR(visit(match));
    rest = {std::ranges::upper_bound(rest, matches.back().number), rest.end()};
  }
  return absl::OkStatus();
}

// The rows of one segment, under construction.
class SegmentRows {
 public:
  explicit SegmentRows(const MatchRepository& repository) : repository_(repository) {}

  absl::Status Add(const StoredMatch& stored) {
    absl::StatusOr<std::vector<Term>> terms = Read(stored);
    if (IsPruned(terms.status())) return absl::OkStatus();
    // Every search finds a damaged match, and reports it as a scan would.
    if (absl::IsDataLoss(terms.status())) terms = std::vector{TermOf(Field::kUnreadable)};
    RETURN_IF_ERROR(terms.status());
    for (const Term term : *terms) entries_.emplace_back(term, stored.number % kSegmentMatches);
    return absl::OkStatus();
  }

  // Empty buckets are deleted too, since the segment may have been indexed before.
  void WriteTo(uint64_t segment, Transaction& transaction) {
    std::ranges::sort(entries_);
    entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
    std::array<Bucket, kBuckets> buckets;
    for (const auto& [term, place] : entries_) {
      Bucket& bucket = buckets[BucketOf(term)];
      if (bucket.empty() || bucket.back().term != term) bucket.push_back({.term = term});
      bucket.back().places.push_back(place);
    }
    for (size_t i = 0; i < kBuckets; ++i) {
      transaction.writes.push_back(
          {Table::kIndexes, BucketKey(static_cast<uint8_t>(i), segment), EncodeBucket(buckets[i])});
    }
    transaction.writes.push_back({Table::kIndexes, TimeKey(segment), Encode(created_)});
  }

 private:
  absl::StatusOr<std::vector<Term>> Read(const StoredMatch& stored) {
    ASSIGN_OR_RETURN(const MatchRecord match, MatchRecord::Parse(stored));
    created_.first_ms = std::min(created_.first_ms, match.header.created_at_ms());
    created_.last_ms = std::max(created_.last_ms, match.header.created_at_ms());
    ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
    return MatchTerms(match, identities);
  }

  const MatchRepository& repository_;
  std::vector<std::pair<Term, uint16_t>> entries_;
  TimeSpan created_{std::numeric_limits<int64_t>::max(), std::numeric_limits<int64_t>::min()};
};

absl::Status IndexSegment(const MatchRepository& repository, uint64_t segment,
                          Transaction& transaction) {
  SegmentRows rows(repository);
  RETURN_IF_ERROR(ForEachMatch(repository.store(), segment, Places().set(),
                               std::bind_front(&SegmentRows::Add, &rows)));
  rows.WriteTo(segment, transaction);
  return absl::OkStatus();
}

// Whether any match that is indexed as open has ended.
absl::StatusOr<bool> IsOutdated(const Store& store, uint64_t segment) {
  ASSIGN_OR_RETURN(const auto open,
                   ReadPostings(store, TermOf(Field::kOpen), segment, segment + 1));
  bool ended = false;
  RETURN_IF_ERROR(ForEachMatch(store, segment, open.front(), [&](const StoredMatch& stored) {
    const absl::StatusOr<MatchRecord> match = MatchRecord::Parse(stored);
    ended |= match.ok() && match->finished();
    return absl::OkStatus();
  }));
  return ended;
}

// Changing the erasure row fails any indexing under way, which may have read a removed match.
absl::Status IndexAgain(const MatchRepository& repository, uint64_t segment) {
  Store& store = repository.store();
  Transaction transaction{.writes = {{Table::kIndexes, kErasureKey, SecureRandomBytes(8)}}};
  for (const char* key : {kErasureKey, kSegmentCountKey}) {
    ASSIGN_OR_RETURN(auto value, store.Get(Table::kIndexes, key));
    transaction.conditions.push_back({Table::kIndexes, key, std::move(value)});
  }
  ASSIGN_OR_RETURN(const auto indexed, store.Get(Table::kIndexes, TimeKey(segment)));
  if (indexed) RETURN_IF_ERROR(IndexSegment(repository, segment, transaction));
  return store.CommitAndWait(std::move(transaction));
}

}  // namespace
}  // namespace indexing

absl::StatusOr<bool> IndexNextSegment(const MatchRepository& repository) {
  Store& store = repository.store();
  ASSIGN_OR_RETURN(const uint64_t next, indexing::SegmentCount(store));
  ASSIGN_OR_RETURN(const auto newest, store.ListNewestMatches("", 1));
  if (newest.empty() || (newest[0].number + 1) / indexing::kSegmentMatches <= next) return false;

  ASSIGN_OR_RETURN(const auto erasure, store.Get(Table::kIndexes, indexing::kErasureKey));
  const auto count = next == 0 ? std::nullopt : std::optional(Encode(next));
  Transaction transaction{
      .conditions = {{Table::kIndexes, indexing::kSegmentCountKey, count},
                     {Table::kIndexes, indexing::kErasureKey, erasure}},
      .writes = {{Table::kIndexes, indexing::kSegmentCountKey, Encode(next + 1)}}};
  RETURN_IF_ERROR(indexing::IndexSegment(repository, next, transaction));
  // Open matches slow a search by outcome, so each segment is looked at again, ever more seldom.
  for (uint64_t age = 1; age <= next; age *= 8) {
    ASSIGN_OR_RETURN(const bool outdated, indexing::IsOutdated(store, next - age));
    if (outdated) RETURN_IF_ERROR(indexing::IndexSegment(repository, next - age, transaction));
  }
  absl::Status status = store.CommitAndWait(std::move(transaction));
  if (!status.ok() && !IsConflict(status)) return status;
  return status.ok();
}

absl::Status ResetIndex(Store& store) {
  return store.CommitAndWait(
      {.writes = {{Table::kIndexes, indexing::kSegmentCountKey, std::nullopt}}});
}

absl::Status UnindexRemoved(const MatchRepository& repository, std::span<const uint64_t> numbers) {
  std::set<uint64_t> segments;
  for (const uint64_t number : numbers) segments.insert(number / indexing::kSegmentMatches);
  for (const uint64_t segment : segments) {
    RETURN_IF_ERROR(RetryOnConflict([&] { return indexing::IndexAgain(repository, segment); }));
  }
  return absl::OkStatus();
}

absl::StatusOr<Transaction> Unindex(const Store& store, uint64_t match, const Identities& before,
                                    const Identities& after) {
  const std::vector<indexing::Term> kept = indexing::IdentityTerms(after);
  std::map<uint8_t, std::vector<indexing::Term>> lost;
  for (const indexing::Term term : indexing::IdentityTerms(before)) {
    if (std::ranges::count(kept, term) == 0) lost[indexing::BucketOf(term)].push_back(term);
  }

  Transaction transaction{
      .writes = {{Table::kIndexes, indexing::kErasureKey, SecureRandomBytes(8)}}};
  for (const auto& [number, terms] : lost) {
    const std::string key = indexing::BucketKey(number, match / indexing::kSegmentMatches);
    ASSIGN_OR_RETURN(const auto row, store.Get(Table::kIndexes, key));
    ASSIGN_OR_RETURN(indexing::Bucket bucket, indexing::DecodeBucket(number, row));
    for (auto& [term, places] : bucket) {
      if (std::ranges::count(terms, term) > 0)
        std::erase(places, match % indexing::kSegmentMatches);
    }
    std::erase_if(bucket, [](const indexing::Posting& posting) { return posting.places.empty(); });
    transaction.conditions.push_back({Table::kIndexes, key, row});
    if (row) transaction.writes.push_back({Table::kIndexes, key, indexing::EncodeBucket(bucket)});
  }
  return transaction;
}

PeriodicTask::Work IndexUpkeep(const MatchRepository& repository) {
  using Clock = std::chrono::steady_clock;
  return [repository,
          rest_until = Clock::time_point()](const std::stop_token& stop) mutable -> absl::Status {
    while (!stop.stop_requested() && Clock::now() >= rest_until) {
      const Clock::time_point began = Clock::now();
      ASSIGN_OR_RETURN(const bool more, IndexNextSegment(repository));
      if (more) continue;
      // To find that there is no work takes long if the newest matches are all pruned.
      rest_until = Clock::now() + 20 * (Clock::now() - began);
      break;
    }
    return absl::OkStatus();
  };
}

}  // namespace scoresheet
