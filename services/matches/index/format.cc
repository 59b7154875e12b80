#include "services/matches/index/format.h"

#include <array>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet::indexing {
namespace {

constexpr size_t kSegmentKeyBytes = 4;

// A term without its bucket's byte, which the key gives.
using Fingerprint = std::array<uint8_t, 3>;

std::string WithSegment(std::string key, uint64_t segment) {
  for (size_t i = kSegmentKeyBytes; i-- > 0;) key.push_back(static_cast<char>(segment >> (8 * i)));
  return key;
}

}  // namespace

std::optional<std::string> EncodeBucket(const Bucket& bucket) {
  if (bucket.empty()) return std::nullopt;
  ByteWriter out;
  for (const auto& [term, places] : bucket) {
    out(Fingerprint{static_cast<uint8_t>(term >> 8), static_cast<uint8_t>(term >> 16),
                    static_cast<uint8_t>(term >> 24)},
        places.size());
    uint16_t before = 0;
    for (const uint16_t place : places) {
      out(static_cast<uint16_t>(place - std::exchange(before, place)));
    }
  }
  return out.Take();
}

absl::StatusOr<Bucket> DecodeBucket(uint8_t number, const std::optional<std::string>& row) {
  Bucket bucket;
  ByteReader in(row ? std::string_view(*row) : "");
  while (!in.empty()) {
    Fingerprint print{};
    Posting& posting = bucket.emplace_back();
    in(print, posting.places);
    posting.term = number | Term{print[0]} << 8 | Term{print[1]} << 16 | Term{print[2]} << 24;
    uint64_t sum = 0;
    for (uint16_t& place : posting.places) place = static_cast<uint16_t>(sum += place);
    if (sum >= kSegmentMatches) in.Fail();
  }
  if (!in.ok()) return BadIndex();
  return bucket;
}

std::string BucketKey(uint8_t bucket, uint64_t segment) {
  return WithSegment({'b', static_cast<char>(bucket)}, segment);
}

std::string TimeKey(uint64_t segment) { return WithSegment("t", segment); }

uint64_t SegmentIn(std::string_view key) {
  uint64_t segment = 0;
  for (const char byte : key.substr(key.size() - kSegmentKeyBytes)) {
    segment = segment << 8 | static_cast<uint8_t>(byte);
  }
  return segment;
}

absl::StatusOr<uint64_t> SegmentCount(const Store& store) {
  ASSIGN_OR_RETURN(const auto row, store.Get(Table::kIndexes, kSegmentCountKey));
  uint64_t count = 0;
  if (row && !Decode(*row, count)) return BadIndex();
  return count;
}

absl::StatusOr<std::vector<Places>> ReadPostings(const Store& store, Term term, uint64_t first,
                                                 uint64_t end) {
  const uint8_t number = BucketOf(term);
  ASSIGN_OR_RETURN(
      const std::vector<Row> rows,
      store.Scan(Table::kIndexes, BucketKey(number, first), BucketKey(number, end), end - first));
  std::vector<Places> found(end - first);
  for (const Row& row : rows) {
    ASSIGN_OR_RETURN(const Bucket bucket, DecodeBucket(number, row.value));
    for (const Posting& posting : bucket) {
      if (posting.term != term) continue;
      Places& places = found[SegmentIn(row.key) - first];
      for (const uint16_t place : posting.places) places.set(place);
    }
  }
  return found;
}

absl::Status BadIndex() {
  return Damaged("the index of matches does not decode; `scoresheet rebuild` makes it again");
}

}  // namespace scoresheet::indexing
