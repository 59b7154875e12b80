#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "services/store/store.h"

namespace scoresheet {

// Sorted rows that can also be found by position: an order-statistic tree in the store.
//
// Beside the rows lies a trie over the first `kDepth` bytes of their keys. Each node counts the
// rows under each next byte, so a position costs `kDepth` reads whatever the size of the set. The
// counts change in the rows' own transaction, as updates, so writers never conflict over them.
//
// A read is not a snapshot: a position may be out by the writes that are made during it.
class RankedSet {
 public:
  // Every key is longer. Rows that agree this far are counted one by one.
  static constexpr size_t kDepth = 14;

  // No set's name may start another's.
  RankedSet(const Store& store, Table table, std::string name)
      : store_(store), table_(table), name_(std::move(name)) {}

  // The caller's preconditions must ensure that the key is absent, or present.
  void Insert(const std::string& key, std::string value);
  void Erase(const std::string& key);
  void AddChangesTo(Transaction& transaction) &&;

  absl::StatusOr<uint64_t> Size() const;

  // How many keys sort before this one.
  absl::StatusOr<uint64_t> CountBefore(const std::string& key) const;

  // The values of up to `limit` rows, after the first `skipped`.
  absl::StatusOr<std::vector<std::string>> Slice(uint64_t skipped, size_t limit) const;

  using Counts = std::array<int32_t, 256>;  // By next byte.

 private:
  std::string RowKey(std::string_view key) const;
  std::string NodeKey(std::string_view prefix) const;
  absl::StatusOr<Counts> ReadNode(std::string_view prefix) const;
  void Count(const std::string& key, int change);

  const Store& store_;
  Table table_;
  std::string name_;
  std::vector<Row> writes_;
  std::map<std::string, Counts> changes_;  // By prefix.
};

}  // namespace scoresheet
