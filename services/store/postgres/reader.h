#pragma once

#include "services/store/cursor.h"
#include "services/store/postgres/pool.h"
#include "services/store/store.h"

namespace scoresheet::postgres {

// The reading half of the store. It caches nothing, so it shows what every server has committed.
class Reader : public Store {
 public:
  Reader(std::shared_ptr<Endpoint> endpoint, uint64_t epoch, std::unique_ptr<Durability> durability)
      : durability_(std::move(durability)),
        pool_(std::move(endpoint), *durability_),
        epoch_(epoch) {}

  absl::StatusOr<StoredMatch> GetMatch(std::string_view id) const override;
  absl::StatusOr<std::vector<StoredMatch>> ListMatches(std::string_view cursor,
                                                       size_t limit) const override;
  absl::StatusOr<std::vector<StoredMatch>> ListNewestMatches(std::string_view cursor,
                                                             size_t limit) const override;
  absl::StatusOr<std::vector<StoredMatch>> GetMatches(
      std::span<const uint64_t> numbers) const override;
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

 protected:
  Durability& durability() { return *durability_; }

 private:
  absl::StatusOr<std::vector<FeedEntry>> ReadFeedPage(std::string_view cursor, size_t limit,
                                                      bool skim) const;

  absl::StatusOr<CursorPosition> ParseListCursor(std::string_view cursor) const;
  absl::StatusOr<std::vector<StoredMatch>> QueryMatches(const Query& query) const;

  // Every match keeps its head for ever, even one that is removed.
  absl::Status CheckNoHeadIsLost() const;

  // Why a part of a match could not be read: MATCH_PRUNED if that explains it, or else `failure`.
  absl::Status PrunedOr(std::string_view id, const absl::Status& failure) const;

  const std::unique_ptr<Durability> durability_;
  mutable Pool pool_;
  const uint64_t epoch_;
};

}  // namespace scoresheet::postgres
