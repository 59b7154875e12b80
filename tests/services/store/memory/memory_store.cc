#include "tests/services/store/memory/memory_store.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <shared_mutex>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/store/block_codec.h"
#include "services/store/committer.h"
#include "services/store/cursor.h"

namespace scoresheet::test {
namespace {

constexpr size_t kPageBytes = 4 * limits::kMiB;

struct Contents {
  struct Match {
    StoredMatch stored;
    std::vector<Block> blocks;
    bool removed = false;
  };

  mutable std::shared_mutex mutex;
  uint64_t epoch = 0;
  std::vector<Match> matches;  // By number, from 1.
  std::map<std::string, size_t, std::less<>> places;
  std::vector<FeedEntry> feed;
  std::map<std::pair<Table, std::string>, std::string> rows;
};

class MemoryStore : public Store {
 public:
  explicit MemoryStore(Contents& contents)
      : all_(contents),
        committer_(
            64 * limits::kMiB, [this](auto group) { Write(group); },
            [this](auto /*group*/) { announcer_.Announce(std::exchange(written_, {})); }) {}

  void Enqueue(Transaction transaction, Done done) override {
    committer_.Enqueue(std::move(transaction), std::move(done));
  }
  void Flush() override { committer_.Flush(); }

  absl::Status Compact() override { return absl::OkStatus(); }

  absl::Status Backup(const std::string& /*folder*/) override {
    return absl::UnimplementedError("a store in memory has no backup");
  }

  void SetListener(Listener listener) override { announcer_.Set(std::move(listener)); }

  absl::StatusOr<StoredMatch> GetMatch(std::string_view id) const override {
    const std::shared_lock lock(all_.mutex);
    ASSIGN_OR_RETURN(const Contents::Match* match, Find(id));
    return match->stored;
  }

  absl::StatusOr<std::vector<StoredMatch>> ListMatches(std::string_view cursor,
                                                       size_t limit) const override {
    ASSIGN_OR_RETURN(const CursorPlace place, ReadCursor(CursorKind::kMatches, all_.epoch, cursor));
    std::vector<uint64_t> numbers = Numbers();
    std::erase_if(numbers, [&](uint64_t number) { return number <= place.number; });
    return Page(numbers, limit);
  }

  absl::StatusOr<std::vector<StoredMatch>> ListNewestMatches(std::string_view cursor,
                                                             size_t limit) const override {
    ASSIGN_OR_RETURN(const CursorPlace place, ReadCursor(CursorKind::kMatches, all_.epoch, cursor));
    std::vector<uint64_t> numbers = Numbers();
    if (place.number > 0) numbers.resize(place.number - 1);
    std::ranges::reverse(numbers);
    return Page(numbers, limit);
  }

  absl::StatusOr<std::vector<StoredMatch>> GetMatches(
      std::span<const uint64_t> numbers) const override {
    return Page(numbers, numbers.size());
  }

  absl::StatusOr<std::vector<std::string>> ListRemoved(std::string_view after,
                                                       size_t limit) const override {
    const std::shared_lock lock(all_.mutex);
    std::vector<std::string> ids;
    for (const auto& [id, place] : all_.places) {
      if (id > after && all_.matches[place].removed && ids.size() < limit) ids.push_back(id);
    }
    return ids;
  }

  absl::StatusOr<std::vector<Block>> ReadBlocks(std::string_view id, uint32_t first,
                                                uint32_t limit) const override {
    const std::shared_lock lock(all_.mutex);
    ASSIGN_OR_RETURN(const Contents::Match* match, Find(id));
    std::vector<Block> page;
    size_t bytes = 0;
    for (size_t i = first; i < match->blocks.size() && page.size() < limit && bytes < kPageBytes;) {
      for (const Event& event : page.emplace_back(match->blocks[i++]).events) {
        bytes += event.body.size();
      }
    }
    return page;
  }

  absl::StatusOr<std::vector<FeedEntry>> ReadFeed(std::string_view cursor,
                                                  size_t limit) const override {
    ASSIGN_OR_RETURN(CursorPlace place, ReadCursor(CursorKind::kFeed, all_.epoch, cursor));
    const std::shared_lock lock(all_.mutex);
    std::vector<FeedEntry> page;
    while (place.number < all_.feed.size() && page.size() < limit) {
      page.push_back(all_.feed[place.number++]);
    }
    return page;
  }

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) const override {
    const std::shared_lock lock(all_.mutex);
    return ValueOf(table, key);
  }

  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view begin, std::string_view end,
                                        size_t limit) const override {
    const std::shared_lock lock(all_.mutex);
    std::vector<Row> page;
    for (auto it = all_.rows.lower_bound({table, std::string(begin)});
         it != all_.rows.end() && page.size() < limit; ++it) {
      const auto& [in_table, key] = it->first;
      if (in_table != table || (!end.empty() && key >= end)) break;
      page.push_back({table, key, it->second});
    }
    return page;
  }

 private:
  std::vector<uint64_t> Numbers() const {
    const std::shared_lock lock(all_.mutex);
    std::vector<uint64_t> numbers(all_.matches.size());
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
  }

  std::vector<StoredMatch> Page(std::span<const uint64_t> numbers, size_t limit) const {
    const std::shared_lock lock(all_.mutex);
    std::vector<StoredMatch> page;
    size_t bytes = 0;
    for (const uint64_t number : numbers) {
      if (page.size() == limit || bytes >= kPageBytes) break;
      if (number == 0 || number > all_.matches.size() || all_.matches[number - 1].removed) continue;
      bytes += page.emplace_back(all_.matches[number - 1].stored).header.size();
    }
    return page;
  }

  absl::StatusOr<Contents::Match*> Find(std::string_view id) const {
    const auto found = all_.places.find(id);
    if (found == all_.places.end()) {
      return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(id));
    }
    Contents::Match& match = all_.matches[found->second];
    if (match.removed) return MatchPruned(id);
    return &match;
  }

  std::optional<std::string> ValueOf(Table table, std::string_view key) const {
    const auto found = all_.rows.find({table, std::string(key)});
    return found == all_.rows.end() ? std::nullopt : std::optional(found->second);
  }

  void Write(std::span<Pending> group) {
    const std::scoped_lock lock(all_.mutex);
    for (Pending& pending : group) pending.outcome = Apply(pending);
  }

  absl::Status Apply(const Pending& pending) {
    for (const Row& row : pending.transaction.conditions) {
      if (ValueOf(row.table, row.key) != row.value) {
        return Refuse(v1::REASON_STALE_STATE, "another write came first");
      }
    }
    if (pending.transaction.match) RETURN_IF_ERROR(Apply(*pending.transaction.match, pending));
    for (const Row& row : pending.transaction.writes) {
      all_.rows.erase({row.table, row.key});
      if (row.value) all_.rows[{row.table, row.key}] = *row.value;
    }
    return absl::OkStatus();
  }

  absl::Status Apply(const MatchWrite& write, const Pending& pending) {
    const absl::StatusOr<Contents::Match*> found = Find(write.id);
    if (IsPruned(found.status())) return found.status();
    Contents::Match* match = found.value_or(nullptr);
    RETURN_IF_ERROR(CheckPlace(write, match ? std::optional(match->stored.events) : std::nullopt));
    if (write.header) {
      all_.places[write.id] = all_.matches.size();
      const uint64_t number = all_.matches.size() + 1;
      match = &all_.matches.emplace_back();
      match->stored = {.id = write.id,
                       .header = *write.header,
                       .number = number,
                       .cursor = WriteCursor(CursorKind::kMatches, all_.epoch, {number})};
    }
    StoredMatch& stored = match->stored;
    for (const std::string& bytes : pending.blocks) {
      const Block part = DecodeBlock(bytes).value();
      match->blocks.resize(BlockOf(part.events.front().sequence) + 1);
      Block& block = match->blocks.back();
      block.events.insert(block.events.end(), part.events.begin(), part.events.end());
      block.chain = part.chain;
      stored.turns = part.events.back().turn;
    }
    stored.summary = write.summary.value_or(stored.summary);
    const bool adds = write.header || pending.new_events > 0;
    if (adds) AddToFeed({write.id, write.header.has_value(), stored.events, pending.new_events});
    stored.events += pending.new_events;
    if (!adds || write.notice != Notice::kNone) {
      AddToFeed({.match = write.id, .after = stored.events, .notice = write.notice});
    }
    match->removed = write.notice == Notice::kRemoved;
    written_.push_back(write.id);
    return absl::OkStatus();
  }

  void AddToFeed(FeedEntry entry) {
    entry.cursor = WriteCursor(CursorKind::kFeed, all_.epoch, {all_.feed.size() + 1});
    all_.feed.push_back(std::move(entry));
  }

  Contents& all_;
  std::vector<std::string> written_;  // By the group in hand.
  Announcer announcer_;
  Committer committer_;
};

}  // namespace

std::unique_ptr<Store> OpenMemoryStore(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Contents> stores;
  const std::scoped_lock lock(mutex);
  const auto [found, is_new] = stores.try_emplace(name);
  if (is_new) found->second.epoch = stores.size();
  return std::make_unique<MemoryStore>(found->second);
}

}  // namespace scoresheet::test
