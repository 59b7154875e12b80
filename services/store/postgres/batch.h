#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/store/postgres/connection.h"
#include "services/store/write_batch.h"

namespace scoresheet::postgres {

// A row of scoresheet.heads.
struct Head : MatchTip {
  std::string summary;
  std::string chain;  // After the last event. Empty if no write has recorded it.
  bool changed = false;
};

// Turns a group's transactions into one statement for each SQL table.
class Batch final : public WriteBatch<Head> {
 public:
  // The queries that open the transaction, take the lock, and read all that the group depends on.
  static std::vector<Query> BeginQueries(std::span<const PendingCommit> group);
  static absl::StatusOr<Batch> From(const std::vector<Result>& opened);

  // The queries that write it all, mark it with the nonce, and commit.
  std::vector<Query> CommitQueries(uint32_t nonce) &&;

 private:
  struct Cell {
    std::optional<std::string> value;
    bool changed = false;
  };

  absl::StatusOr<RowUpdate::Value> GetRow(Table table, const std::string& key) override;
  absl::StatusOr<Head*> FindMatch(const std::string& id) override;
  bool HasChain(const Head& head, const Bytes32& chain) override;
  Head* CreateMatch(const std::string& id, std::string header) override;
  void WriteBlocksAndSummary(Head& head, PendingCommit& pending) override;
  void AddToFeed(const Head& head, const MatchWrite& write, const FeedEntry& entry) override;
  void RemoveMatch(Head& head, const std::string& id) override;
  void SetRow(Row row) override;

  void WriteHeads(std::vector<Query>& queries) const;
  void WriteRows(std::vector<Query>& queries) const;

  uint64_t last_match_ = 0;
  uint64_t last_position_ = 0;
  uint64_t removed_events_ = 0;
  absl::flat_hash_map<std::string, Head> heads_;
  absl::flat_hash_map<std::string, Cell> rows_;

  // The columns of the rows to insert or remove, in each SQL table's order.
  std::vector<Array> matches_{Array::OfBytes(), Array::OfInts(), Array::OfBytes()};
  std::vector<Array> parts_{Array::OfBytes(), Array::OfInts(), Array::OfBytes()};
  std::vector<Array> removed_{Array::OfBytes()};
  std::vector<Array> feed_{Array::OfInts(), Array::OfInts(), Array::OfInts(),
                           Array::OfInts(), Array::OfInts(), Array::OfBytes()};
};

}  // namespace scoresheet::postgres
