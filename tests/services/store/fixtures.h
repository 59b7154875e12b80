// Events and writes for tests of stores, and whole reads of what a store holds.

#pragma once

#include <algorithm>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/core/bytes.h"
#include "services/store/store.h"
#include "tests/support/testing.h"

namespace scoresheet::test {

using Events = std::vector<Event>;

// Two seats take turns, a few seconds apart: the events after `after`, `count` of them.
inline Events Moves(uint32_t after, uint32_t count) {
  Events events;
  for (uint32_t n = after + 1; n <= after + count; ++n) {
    events.push_back({.sequence = n,
                      .turn = n,
                      .seat = (n - 1) % 2,
                      .number = (n + 1) / 2,
                      .at_ms = 1'700'000'000'000 + int64_t{n} * 5'000,
                      .body = {static_cast<char>(n), static_cast<char>(n >> 8)},
                      .digest = n * 0x9E3779B97F4A7C15});
  }
  return events;
}

// Events to follow `log`, with every field that is free to vary drawn at random.
inline Events RandomEvents(const Events& log, uint32_t count, std::mt19937_64& random) {
  Events events;
  Event last = log.empty() ? Event{} : log.back();
  while (events.size() < count) {
    const auto kind = random() % 2 == 0 ? EventKind::kAction : static_cast<EventKind>(random() % 6);
    last = {.sequence = last.sequence + 1,
            .turn = last.turn + (kind == EventKind::kAction ? 1 : 0),
            .kind = kind,
            .seat = static_cast<Seat>(random() % (random() % 2 == 0 ? 2 : 64)),
            .sender = static_cast<Sender>(random() % 3),
            .number = static_cast<uint32_t>(random() % 4 == 0 ? random() : random() % 3),
            .at_ms = random() % 3 == 0 ? Time() : Time(static_cast<int64_t>(random())),
            .body = std::string(random() % 6, static_cast<char>(random())),
            .digest = random()};
    events.push_back(last);
  }
  return events;
}

// A stand-in for the chain value after `event`.
inline Bytes32 ChainAfter(const Event& event) { return Sha256({Encode(event.digest)}); }

inline std::vector<Block> CutIntoBlocks(const Events& events) {
  std::vector<Block> blocks;
  for (const Event& event : events) {
    if (blocks.empty() || event.sequence % kBlockEvents == 1) blocks.emplace_back();
    blocks.back().events.push_back(event);
    blocks.back().chain = ChainAfter(event);
  }
  return blocks;
}

inline Transaction Create(const std::string& id, uint32_t moves = 0) {
  return {
      MatchWrite{.id = id, .header = "header of " + id, .blocks = CutIntoBlocks(Moves(0, moves))}};
}

inline Transaction Append(const std::string& id, uint32_t after, uint32_t moves) {
  return {
      MatchWrite{.id = id, .expected_events = after, .blocks = CutIntoBlocks(Moves(after, moves))}};
}

inline Transaction Remove(const std::string& id, uint32_t events) {
  return {MatchWrite{.id = id, .expected_events = events, .notice = Notice::kRemoved}};
}

inline Events ReadEvents(const Store& store, std::string_view id) {
  Events events;
  for (uint32_t first = 0;;) {
    const std::vector<Block> blocks = Must(store.ReadBlocks(id, first, 3));
    if (blocks.empty()) return events;
    for (const Block& block : blocks) {
      EXPECT_EQ(block.chain, ChainAfter(block.events.back()));
      events.insert(events.end(), block.events.begin(), block.events.end());
    }
    first += blocks.size();
  }
}

// An entry such as "new a 0+3" or "a 3+1".
inline std::string FeedLine(std::string_view id, bool created, uint32_t after, uint32_t count) {
  return fmt::format("{}{} {}+{}", created ? "new " : "", id, after, count);
}

inline std::vector<std::string> FeedLines(const Store& store, std::string cursor = "") {
  std::vector<std::string> lines;
  while (true) {
    const std::vector<FeedEntry> page = Must(store.ReadFeed(cursor, 7));
    if (page.empty()) return lines;
    EXPECT_LE(page.size(), 7);
    for (const FeedEntry& entry : page) {
      lines.push_back(FeedLine(entry.match, entry.created, entry.after, entry.count));
    }
    cursor = page.back().cursor;
  }
}

}  // namespace scoresheet::test
