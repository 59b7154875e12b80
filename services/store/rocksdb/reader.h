#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/storage/v1/block.pb.h"
#include "services/store/rocksdb/database.h"
#include "services/store/rocksdb/keys.h"
#include "services/store/store.h"
#include "services/store/write_batch.h"

namespace scoresheet::rocks {

struct Tip : MatchTip {
  Ordinal ordinal = 0;
  storage::v1::MatchHead head;
};

// Empty if there is no such match.
absl::StatusOr<std::optional<Tip>> ReadTip(const Database::View& view, std::string_view id);

// The newest match's, even if its entry is lost, or else 0.
absl::StatusOr<Ordinal> ReadLastOrdinal(const Database::View& view);

// The reading half of the store. Each call decodes keys and values from a view of its own.
class Reader : public Store {
 public:
  Reader(const Database& database, uint64_t epoch) : source_(database), epoch_(epoch) {}

  absl::StatusOr<StoredMatch> GetMatch(std::string_view id) const override;
  absl::Status CheckId(const StoredMatch& listed) const override;
  absl::StatusOr<std::vector<StoredMatch>> ListMatches(std::string_view cursor,
                                                       size_t limit) const override;
  absl::StatusOr<std::vector<StoredMatch>> ListNewestMatches(std::string_view cursor,
                                                             size_t limit) const override;
  absl::StatusOr<std::vector<StoredMatch>> GetMatches(
      std::span<const Ordinal> numbers) const override;
  absl::StatusOr<std::vector<std::string>> ListRemoved(std::string_view after,
                                                       size_t limit) const override;
  absl::StatusOr<std::vector<Block>> ReadBlocks(std::string_view id, uint32_t first,
                                                uint32_t limit) const override;
  absl::StatusOr<std::vector<FeedEntry>> ReadFeed(std::string_view cursor,
                                                  size_t limit) const override;
  absl::StatusOr<std::vector<FeedEntry>> SkimFeed(std::string_view cursor,
                                                  size_t limit) const override;
  absl::StatusOr<std::string> FeedEnd() const override;
  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) const override;
  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view begin, std::string_view end,
                                        size_t limit) const override;

 private:
  const Database& source_;
  const uint64_t epoch_;
};

}  // namespace scoresheet::rocks
