#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/store/committer.h"
#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// Judges a group's transactions in order, against what the database holds and against each other,
// and turns those that pass into one statement for each table.
class Batch {
 public:
  // The queries that open the transaction, take the lock, and read all that the group depends on.
  static std::vector<Query> Opening(std::span<const Pending> group);
  static absl::StatusOr<Batch> From(const std::vector<Result>& opened);

  // Adds nothing unless it adds everything.
  absl::Status Add(Pending& pending);

  // The queries that write it all, mark it with the nonce, and commit.
  std::vector<Query> Closing(uint32_t nonce) &&;

 private:
  struct Head {
    uint32_t events = 0;
    uint32_t turns = 0;
    std::string summary;
    bool removed = false;
    std::string chain;  // After the last event. Empty if no write has told it.
    bool changed = false;
  };
  struct Cell {
    std::optional<std::string> value;
    bool changed = false;
  };

  absl::Status AddMatchWrite(Pending& pending);
  void AddToFeed(const FeedEntry& entry);
  void WriteHeads(std::vector<Query>& queries) const;
  void RemoveMatches(std::vector<Query>& queries) const;
  void WriteRows(std::vector<Query>& queries) const;

  uint64_t last_match_ = 0;
  uint64_t last_position_ = 0;
  absl::flat_hash_map<std::string, Head> heads_;
  absl::flat_hash_map<std::string, Cell> rows_;

  // The columns of new rows, in each table's order.
  std::vector<Array> matches_{Array::OfBytes(), Array::OfInts(), Array::OfBytes()};
  std::vector<Array> parts_{Array::OfBytes(), Array::OfInts(), Array::OfBytes()};
  std::vector<Array> feed_{Array::OfInts(), Array::OfInts(), Array::OfInts(),
                           Array::OfInts(), Array::OfInts(), Array::OfBytes()};
};

}  // namespace scoresheet::postgres
