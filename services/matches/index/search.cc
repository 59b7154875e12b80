#include "services/matches/index/search.h"

#include <algorithm>

#include "engine/core/status.h"
#include "services/matches/filter.h"
#include "services/matches/index/format.h"
#include "services/matches/search_key.h"

namespace scoresheet {
namespace indexing {
namespace {

// What the index can say about a filter.
class Query {
 public:
  explicit Query(const v1::MatchFilter& filter) : filter_(filter) {
    if (!filter.version().empty()) {
      terms_.push_back(TermOf(Field::kVersion, filter.game(), filter.version()));
    } else if (!filter.game().empty()) {
      terms_.push_back(TermOf(Field::kGame, filter.game()));
    }
    if (!filter.player().empty()) {
      terms_.push_back(TermOf(Field::kPlayer, SearchKey(filter.player())));
    }
    for (const auto& label : filter.labels()) {
      terms_.push_back(TermOf(Field::kLabel, label.first, SearchKey(label.second)));
    }
    if (filter.origin() != v1::ORIGIN_UNSPECIFIED) {
      terms_.push_back(TermOf(Field::kOrigin, filter.origin()));
    }
    if (filter.has_finished() && !filter.finished()) terms_.push_back(TermOf(Field::kOpen));
    if (filter.end_reason() != v1::END_REASON_UNSPECIFIED) {
      outcome_terms_.push_back(TermOf(Field::kEndReason, filter.end_reason()));
    }
    if (filter.has_winner()) outcome_terms_.push_back(TermOf(Field::kWinner, filter.winner()));
    if (filter.no_winner()) outcome_terms_.push_back(TermOf(Field::kNoWinner));
  }

  bool narrows() const { return !terms_.empty() || !outcome_terms_.empty() || timed(); }

  // For each indexed segment in [first, end), its matches that may pass.
  absl::StatusOr<std::vector<Places>> Run(const Store& store, uint64_t first, uint64_t end) const {
    std::vector<Places> found(end - first, Places().set());
    const auto combine = [&](Term term, const auto& how) -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<Places> postings, ReadPostings(store, term, first, end));
      std::ranges::transform(found, postings, found.begin(), how);
      return absl::OkStatus();
    };
    if (!outcome_terms_.empty()) {
      // The open ones are read first: a segment that is indexed again meanwhile moves its matches
      // from there to their outcomes, so this order sees each in one place or the other.
      ASSIGN_OR_RETURN(const auto open, ReadPostings(store, TermOf(Field::kOpen), first, end));
      for (const Term term : outcome_terms_) RETURN_IF_ERROR(combine(term, std::bit_and()));
      std::ranges::transform(found, open, found.begin(), std::bit_or());
    }
    for (const Term term : terms_) RETURN_IF_ERROR(combine(term, std::bit_and()));
    if (timed()) RETURN_IF_ERROR(DropOtherTimes(store, first, found));
    RETURN_IF_ERROR(combine(TermOf(Field::kUnreadable), std::bit_or()));
    return found;
  }

 private:
  bool timed() const { return filter_.has_since() || filter_.has_until(); }

  absl::Status DropOtherTimes(const Store& store, uint64_t first,
                              std::vector<Places>& found) const {
    ASSIGN_OR_RETURN(
        const std::vector<Row> rows,
        store.Scan(Table::kIndexes, TimeKey(first), TimeKey(first + found.size()), found.size()));
    for (const Row& row : rows) {
      TimeSpan span;
      if (!Decode(*row.value, span)) return BadIndex();
      if (!MeetsTimes(filter_, span.first_ms, span.last_ms))
        found[SegmentIn(row.key) - first].reset();
    }
    return absl::OkStatus();
  }

  const v1::MatchFilter& filter_;
  std::vector<Term> terms_;
  std::vector<Term> outcome_terms_;
};

// Walks the numbers from `low` to `high`, from either end, and gives those that may pass.
class Search {
 public:
  Search(const Store& store, const Query& query, uint64_t indexed, MatchOrder order)
      : store_(store), query_(query), indexed_(indexed), up_(order == MatchOrder::kOldestFirst) {}

  absl::StatusOr<std::vector<StoredMatch>> Run(uint64_t low, uint64_t high, size_t limit) const {
    // The window grows, so that a common term reads little and a rare one makes few reads.
    constexpr uint64_t kMostSegmentsAtOnce = 256;
    uint64_t first = low / kSegmentMatches;
    uint64_t end = high / kSegmentMatches + 1;
    for (uint64_t width = 1; first < end; width = std::min(4 * width, kMostSegmentsAtOnce)) {
      const uint64_t size = std::min(width, end - first);
      const uint64_t from = up_ ? first : end - size;
      ASSIGN_OR_RETURN(std::vector<uint64_t> numbers, Candidates(from, from + size));
      std::erase_if(numbers, [&](uint64_t number) { return number < low || number > high; });
      if (!up_) std::ranges::reverse(numbers);
      for (std::span<const uint64_t> rest = numbers; !rest.empty();) {
        const auto some = rest.first(std::min(limit, rest.size()));
        ASSIGN_OR_RETURN(std::vector<StoredMatch> matches, store_.GetMatches(some));
        if (!matches.empty()) return matches;
        rest = rest.subspan(some.size());
      }
      (up_ ? first : end) = up_ ? from + size : from;
    }
    return std::vector<StoredMatch>();
  }

 private:
  absl::StatusOr<std::vector<uint64_t>> Candidates(uint64_t first, uint64_t end) const {
    std::vector<Places> found;
    if (first < indexed_) {
      ASSIGN_OR_RETURN(found, query_.Run(store_, first, std::min(end, indexed_)));
    }
    found.resize(end - first, Places().set());
    std::vector<uint64_t> numbers;
    for (size_t i = 0; i < found.size(); ++i) {
      if (found[i].none()) continue;
      for (size_t place = 0; place < kSegmentMatches; ++place) {
        if (found[i][place]) numbers.push_back((first + i) * kSegmentMatches + place);
      }
    }
    return numbers;
  }

  const Store& store_;
  const Query& query_;
  const uint64_t indexed_;
  const bool up_;
};

}  // namespace
}  // namespace indexing

absl::StatusOr<std::vector<StoredMatch>> FindMatches(const Store& store,
                                                     const v1::MatchFilter& filter,
                                                     std::string_view cursor, size_t limit,
                                                     MatchOrder order) {
  const bool up = order == MatchOrder::kOldestFirst;
  const auto list = [&](size_t count) {
    return up ? store.ListMatches(cursor, count) : store.ListNewestMatches(cursor, count);
  };
  const indexing::Query query(filter);
  if (!query.narrows() || limit == 0) return list(limit);
  ASSIGN_OR_RETURN(const uint64_t indexed, indexing::SegmentCount(store));
  if (indexed == 0) return list(limit);

  ASSIGN_OR_RETURN(std::vector<StoredMatch> next, list(1));
  if (next.empty()) return next;
  const indexing::Search search(store, query, indexed, order);
  if (!up) return search.Run(1, next[0].number, limit);
  ASSIGN_OR_RETURN(const std::vector<StoredMatch> newest, store.ListNewestMatches("", 1));
  return search.Run(next[0].number, newest.empty() ? 0 : newest[0].number, limit);
}

}  // namespace scoresheet
