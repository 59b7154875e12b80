#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/storage/v1/block.pb.h"
#include "services/store/cursor.h"
#include "services/store/rocksdb/database.h"
#include "services/store/rocksdb/keys.h"
#include "services/store/store.h"
#include "services/store/write_batch.h"

namespace scoresheet::rocks {

struct Tip : MatchTip {
  Ordinal ordinal = 0;
  storage::v1::MatchHead head;
};

struct FeedPage {
  size_t limit = 0;
  bool skim = false;  // As Store::SkimFeed.
};

// Decodes the database's keys and values, for the duration of one call. A method that shares its
// name with one of Store's has the same contract.
class Reader {
 public:
  Reader(const Database& database, uint64_t epoch) : view_(database), epoch_(epoch) {}

  absl::StatusOr<StoredMatch> GetMatch(std::string_view id);
  absl::StatusOr<std::vector<StoredMatch>> ListMatches(std::string_view cursor, size_t limit);
  absl::StatusOr<std::vector<StoredMatch>> ListNewestMatches(std::string_view cursor, size_t limit);
  absl::StatusOr<std::vector<StoredMatch>> GetMatches(std::span<const Ordinal> numbers);
  absl::StatusOr<std::vector<std::string>> ListRemoved(std::string_view after, size_t limit) const;
  absl::StatusOr<std::vector<Block>> ReadBlocks(std::string_view id, uint32_t first,
                                                uint32_t limit) const;
  absl::StatusOr<std::vector<FeedEntry>> ReadFeed(std::string_view cursor, FeedPage page) const;
  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) const;
  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view begin, std::string_view end,
                                        size_t limit) const;

  // Empty if there is no such match.
  absl::StatusOr<std::optional<Tip>> FindTip(std::string_view id) const;

  // The highest number among the keys of matches or of feed groups, or 0.
  absl::StatusOr<uint64_t> LastNumber(const KeyRange& range) const;

 private:
  absl::StatusOr<CursorPosition> ParseListCursor(std::string_view cursor) const;
  absl::StatusOr<std::optional<Ordinal>> FindOrdinal(std::string_view id) const;
  absl::StatusOr<Ordinal> GetOrdinal(std::string_view id) const;
  absl::StatusOr<storage::v1::MatchEntry> GetEntry(Ordinal match) const;
  absl::StatusOr<storage::v1::MatchHead> GetHead(Ordinal match) const;
  absl::StatusOr<Block> GetBlock(Ordinal match, uint32_t index, uint32_t blocks) const;
  absl::StatusOr<StoredMatch> ToStoredMatch(Ordinal match, storage::v1::MatchEntry entry) const;

  // The matches whose numbers `next` gives, until it gives none or there are `limit`.
  absl::StatusOr<std::vector<StoredMatch>> CollectMatches(
      const std::function<std::optional<Ordinal>()>& next, size_t limit) const;

  // Why a part of a match could not be read: MATCH_PRUNED if that explains it, or else `failure`.
  absl::Status PrunedOr(std::string_view id, Ordinal match, const absl::Status& failure) const;

  // Adds the group's entries that come after `position` until the page is full.
  absl::Status AddFeedEntries(uint64_t group, std::string_view bytes, CursorPosition position,
                              FeedPage page, std::vector<FeedEntry>& entries) const;

  Database::View view_;
  const uint64_t epoch_;
};

}  // namespace scoresheet::rocks
