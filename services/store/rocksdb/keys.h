// Every key in the database. The first letter gives its kind, and numbers sort numerically.

#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "services/store/store.h"

namespace scoresheet::rocks {

// A match's number, in the order of creation from 1. Keys hold it because the id is longer.
using Ordinal = uint64_t;

// In FeedGroup's `sizes`, the two low bits are flags, and the rest count events.
inline constexpr uint32_t kFeedCreated = 1;
inline constexpr uint32_t kFeedSetSummary = 2;
inline constexpr int kFeedCountShift = 2;

// The keys in [begin, end).
struct KeyRange {
  std::string begin;
  std::string end;
};

namespace keys {

// How many bytes follow, and then the number, big-endian.
inline std::string Number(uint64_t number) {
  const int size = (static_cast<int>(std::bit_width(number)) + 7) / 8;
  std::string bytes(1, static_cast<char>(size));
  for (int i = size - 1; i >= 0; --i) bytes.push_back(static_cast<char>(number >> (8 * i)));
  return bytes;
}

// The number in the key of a match, a feed group or a record of the journal.
inline uint64_t NumberIn(std::string_view key) {
  uint64_t number = 0;
  for (size_t i = 2; i < key.size(); ++i) number = number << 8 | static_cast<uint8_t>(key[i]);
  return number;
}

inline std::string Block(Ordinal match, uint32_t index) {
  return 'b' + Number(match) + Number(index);
}
inline bool IsBlock(std::string_view key) { return key.starts_with('b'); }
inline std::string Epoch() { return "e"; }
inline std::string Feed(uint64_t group) { return 'f' + Number(group); }
inline std::string Head(Ordinal match) { return 'h' + Number(match); }
inline std::string Id(std::string_view id) { return std::string("i").append(id); }
inline std::string Journal(uint64_t record) { return 'j' + Number(record); }
inline std::string Match(Ordinal match) { return 'm' + Number(match); }
inline std::string Row(Table table, std::string_view key) {
  return std::string{'t', static_cast<char>(table)}.append(key);
}
inline std::string Unused() { return "z"; }

inline KeyRange Like(std::string_view key) { return {{key[0]}, {static_cast<char>(key[0] + 1)}}; }
inline KeyRange FeedFrom(uint64_t group) { return {Feed(group), "g"}; }
inline KeyRange AllIds() { return {"i", "j"}; }
inline KeyRange WholeJournal() { return {"j", "k"}; }
inline KeyRange MatchesFrom(Ordinal match) { return {Match(match), "n"}; }
inline KeyRange Rows(Table table, std::string_view begin, std::string_view end) {
  const auto next_table = static_cast<Table>(static_cast<uint8_t>(table) + 1);
  return {Row(table, begin), Row(end.empty() ? next_table : table, end)};
}

}  // namespace keys
}  // namespace scoresheet::rocks
