#include "services/matches/challenges/ranked_set.h"

#include <functional>
#include <numeric>
#include <optional>

#include "engine/core/bytes.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

using NodeValue = std::optional<std::string>;

absl::StatusOr<RankedSet::Counts> DecodeNode(const NodeValue& value) {
  RankedSet::Counts counts{};
  if (!value) return counts;
  ByteReader in(*value);
  while (!in.empty()) {
    uint8_t byte = 0;
    in(byte);
    in(counts[byte]);
  }
  if (!in.done()) return Damaged("the counts of a leaderboard do not decode");
  return counts;
}

absl::StatusOr<NodeValue> UpdateNode(const RankedSet::Counts& changes, const NodeValue& value) {
  ASSIGN_OR_RETURN(const RankedSet::Counts counts, DecodeNode(value));
  ByteWriter out;
  for (size_t byte = 0; byte < counts.size(); ++byte) {
    if (const int32_t count = counts[byte] + changes[byte]; count > 0) out(byte, count);
  }
  return out.bytes().empty() ? NodeValue() : NodeValue(out.Take());
}

}  // namespace

std::string RankedSet::RowKey(std::string_view key) const { return (name_ + 'k').append(key); }

std::string RankedSet::NodeKey(std::string_view prefix) const {
  return (name_ + 'n').append(prefix);
}

void RankedSet::Insert(const std::string& key, std::string value) {
  writes_.push_back({table_, RowKey(key), std::move(value)});
  Count(key, 1);
}

void RankedSet::Erase(const std::string& key) {
  writes_.push_back({table_, RowKey(key)});
  Count(key, -1);
}

void RankedSet::Count(const std::string& key, int change) {
  for (size_t depth = 0; depth < kDepth; ++depth) {
    changes_[key.substr(0, depth)][static_cast<uint8_t>(key[depth])] += change;
  }
}

void RankedSet::AddChangesTo(Transaction& transaction) && {
  for (Row& row : writes_) transaction.writes.push_back(std::move(row));
  for (const auto& [prefix, changes] : changes_) {
    transaction.updates.push_back({table_, NodeKey(prefix), std::bind_front(UpdateNode, changes)});
  }
}

absl::StatusOr<RankedSet::Counts> RankedSet::ReadNode(std::string_view prefix) const {
  ASSIGN_OR_RETURN(const NodeValue value, store_.Get(table_, NodeKey(prefix)));
  return DecodeNode(value);
}

absl::StatusOr<uint64_t> RankedSet::Size() const {
  ASSIGN_OR_RETURN(const Counts root, ReadNode(""));
  return std::accumulate(root.begin(), root.end(), uint64_t{0});
}

absl::StatusOr<uint64_t> RankedSet::CountBefore(const std::string& key) const {
  uint64_t before = 0;
  for (size_t depth = 0; depth < kDepth; ++depth) {
    ASSIGN_OR_RETURN(const Counts counts, ReadNode(key.substr(0, depth)));
    before =
        std::accumulate(counts.begin(), counts.begin() + static_cast<uint8_t>(key[depth]), before);
  }
  RETURN_IF_ERROR(store_.ForEachRow(table_, RowKey(key.substr(0, kDepth)), RowKey(key), [&](Row&&) {
    ++before;
    return absl::OkStatus();
  }));
  return before;
}

absl::StatusOr<std::vector<std::string>> RankedSet::Slice(uint64_t skipped, size_t limit) const {
  // Goes down to the node that holds the first row, and counts off the rows before that node.
  std::string prefix;
  while (skipped > 0 && prefix.size() < kDepth) {
    ASSIGN_OR_RETURN(const Counts counts, ReadNode(prefix));
    size_t byte = 0;
    uint64_t left = skipped;
    for (; byte < counts.size() && std::cmp_greater_equal(left, counts[byte]); ++byte) {
      left -= counts[byte];
    }
    if (byte == counts.size() && prefix.empty()) return std::vector<std::string>();
    if (byte == counts.size()) break;  // A write has just taken rows away.
    prefix.push_back(static_cast<char>(byte));
    skipped = left;
  }
  ASSIGN_OR_RETURN(std::vector<Row> rows,
                   store_.Scan(table_, RowKey(prefix), NodeKey(""), skipped + limit));
  std::vector<std::string> values;
  for (size_t i = skipped; i < rows.size(); ++i) {
    values.push_back(std::move(rows[i].value).value_or(""));
  }
  return values;
}

}  // namespace scoresheet
