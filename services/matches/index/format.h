// The index of matches: what is looked up, and the rows that hold it.
// docs/internals/search-index.md has the design.

#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "services/store/store.h"

namespace scoresheet::indexing {

// Segment s is the matches numbered from s * kSegmentMatches. It is indexed once it is full.
inline constexpr uint64_t kSegmentMatches = 1024;

// Some of a segment's matches, by their place in it.
using Places = std::bitset<kSegmentMatches>;

// The numbers are part of the stored format.
enum class Field : uint8_t {
  kUnreadable = 0,
  kGame = 1,
  kVersion = 2,
  kOrigin = 3,
  kPlayer = 4,
  kLabel = 5,
  kOpen = 6,  // When it was indexed. It may since have ended in any way.
  kEndReason = 7,
  kWinner = 8,
  kNoWinner = 9,
};

// The hash of one field of a match, with its value. Two that collide only make a search read a
// match in vain.
using Term = uint32_t;

Term TermOf(Field field, const auto&... values) {
  return static_cast<Term>(Xxh3(Encode(field, values...)));
}

// A segment's terms are spread over this many rows. A row for each term would cost a key for every
// label that is unique to its match.
inline constexpr size_t kBuckets = 256;
constexpr uint8_t BucketOf(Term term) { return term % kBuckets; }

// The matches of one segment that have one term.
struct Posting {
  Term term = 0;
  std::vector<uint16_t> places;  // Rising.
};
using Bucket = std::vector<Posting>;

// An empty bucket has no row.
std::optional<std::string> EncodeBucket(const Bucket& bucket);
absl::StatusOr<Bucket> DecodeBucket(uint8_t number, const std::optional<std::string>& row);

// When a segment's matches were created.
struct TimeSpan {
  int64_t first_ms = 0;
  int64_t last_ms = 0;

  static void Fields(auto& self, auto& visit) { visit(self.first_ms, self.last_ms); }
};

// Keys of Table::kIndexes. Those of one bucket, and those of the times, sort by segment.
inline constexpr char kSegmentCountKey[] = "n2";  // With a new one, stores index again.
inline constexpr char kErasureKey[] = "e";        // Changes with each erasure.
std::string BucketKey(uint8_t bucket, uint64_t segment);
std::string TimeKey(uint64_t segment);
uint64_t SegmentIn(std::string_view key);

// How many segments are indexed.
absl::StatusOr<uint64_t> SegmentCount(const Store& store);

// For each segment in [first, end), its matches that have the term.
absl::StatusOr<std::vector<Places>> ReadPostings(const Store& store, Term term, uint64_t first,
                                                 uint64_t end);

absl::Status BadIndex();

}  // namespace scoresheet::indexing
