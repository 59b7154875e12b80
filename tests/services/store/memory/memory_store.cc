#include "tests/services/store/memory/memory_store.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/mutex.h"
#include "engine/core/status.h"
#include "services/store/block_codec.h"
#include "services/store/committer.h"
#include "services/store/cursor.h"
#include "services/store/write_batch.h"

namespace scoresheet::test {
namespace {

constexpr size_t kPageBytes = 4 * limits::kMiB;

struct MemoryMatch : MatchTip {
  StoredMatch Stored() const {
    StoredMatch copy = stored;
    copy.events = events;
    copy.turns = turns;
    return copy;
  }

  StoredMatch stored;  // Without its counts.
  std::vector<Block> blocks;
};

// A batch whose changes take effect at once.
struct Contents final : WriteBatch<MemoryMatch> {
  std::optional<std::string> ValueOf(Table table, std::string_view key) const {
    const auto found = rows.find({table, std::string(key)});
    return found == rows.end() ? std::nullopt : std::optional(found->second);
  }

  absl::StatusOr<RowUpdate::Value> GetRow(Table table, const std::string& key) override {
    return ValueOf(table, key);
  }

  absl::StatusOr<MemoryMatch*> FindMatch(const std::string& id) override {
    return indexes.contains(id) ? &matches[indexes[id]] : nullptr;
  }

  MemoryMatch* CreateMatch(const std::string& id, std::string header) override {
    indexes[id] = matches.size();
    MemoryMatch& match = matches.emplace_back();
    match.stored = {.id = id,
                    .header = std::move(header),
                    .number = matches.size(),
                    .cursor = FormatCursor(CursorKind::kMatches, epoch, {matches.size()})};
    return &match;
  }

  void WriteBlocksAndSummary(MemoryMatch& match, PendingCommit& pending) override {
    for (const std::string& bytes : pending.blocks) {
      const Block part = DecodeBlock(bytes).value();
      match.blocks.resize(BlockOf(part.events.front().sequence) + 1);
      Block& block = match.blocks.back();
      block.events.insert(block.events.end(), part.events.begin(), part.events.end());
      block.chain = part.chain;
    }
    match.stored.summary = pending.transaction.match->summary.value_or(match.stored.summary);
  }

  void AddToFeed(const MemoryMatch& /*match*/, const MatchWrite& write,
                 const FeedEntry& entry) override {
    feed.push_back(entry);
    feed.back().match = write.id;
    feed.back().cursor = FormatCursor(CursorKind::kFeed, epoch, {feed.size()});
  }

  void RemoveMatch(MemoryMatch& match, const std::string& /*id*/) override { match.blocks.clear(); }

  void SetRow(Row row) override {
    rows.erase({row.table, row.key});
    if (row.value) rows[{row.table, row.key}] = *row.value;
  }

  uint64_t epoch = 0;
  std::vector<MemoryMatch> matches;  // By number, from 1.
  std::map<std::string, size_t, std::less<>> indexes;
  std::vector<FeedEntry> feed;
  std::map<std::pair<Table, std::string>, std::string> rows;
};

class MemoryStore : public Store {
 public:
  explicit MemoryStore(Contents& contents)
      : epoch_(contents.epoch),
        contents_(&contents),
        committer_(
            64 * limits::kMiB, [this](auto group) { return Write(group); }, &notifier_) {}

  void Enqueue(Transaction transaction, Done done) override {
    committer_.Enqueue(std::move(transaction), std::move(done));
  }
  void Flush() override { committer_.Flush(); }

  absl::Status Compact() override { return absl::OkStatus(); }

  absl::Status Backup(const std::string& /*folder*/) override {
    return absl::UnimplementedError("a store in memory has no backup");
  }

  void SetListener(Listener listener) override { notifier_.Set(std::move(listener)); }

  absl::StatusOr<StoredMatch> GetMatch(std::string_view id) const override {
    const MutexLock lock(mutex_);
    ASSIGN_OR_RETURN(const MemoryMatch* match, Find(id));
    return match->Stored();
  }

  absl::StatusOr<std::vector<StoredMatch>> ListMatches(std::string_view cursor,
                                                       size_t limit) const override {
    ASSIGN_OR_RETURN(const CursorPosition position,
                     ParseCursor(CursorKind::kMatches, epoch_, cursor));
    std::vector<uint64_t> numbers = Numbers();
    std::erase_if(numbers, [&](uint64_t number) { return number <= position.number; });
    return Page(numbers, limit);
  }

  absl::StatusOr<std::vector<StoredMatch>> ListNewestMatches(std::string_view cursor,
                                                             size_t limit) const override {
    ASSIGN_OR_RETURN(const CursorPosition position,
                     ParseCursor(CursorKind::kMatches, epoch_, cursor));
    std::vector<uint64_t> numbers = Numbers();
    if (position.number > 0) numbers.resize(position.number - 1);
    std::ranges::reverse(numbers);
    return Page(numbers, limit);
  }

  absl::StatusOr<std::vector<StoredMatch>> GetMatches(
      std::span<const uint64_t> numbers) const override {
    return Page(numbers, numbers.size());
  }

  absl::StatusOr<std::vector<std::string>> ListRemoved(std::string_view after,
                                                       size_t limit) const override {
    const MutexLock lock(mutex_);
    std::vector<std::string> ids;
    for (const auto& [id, index] : contents_->indexes) {
      if (id > after && contents_->matches[index].removed && ids.size() < limit) ids.push_back(id);
    }
    return ids;
  }

  absl::StatusOr<std::vector<Block>> ReadBlocks(std::string_view id, uint32_t first,
                                                uint32_t limit) const override {
    const MutexLock lock(mutex_);
    ASSIGN_OR_RETURN(const MemoryMatch* match, Find(id));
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
    ASSIGN_OR_RETURN(CursorPosition position, ParseCursor(CursorKind::kFeed, epoch_, cursor));
    const MutexLock lock(mutex_);
    std::vector<FeedEntry> page;
    while (position.number < contents_->feed.size() && page.size() < limit) {
      page.push_back(contents_->feed[position.number++]);
    }
    return page;
  }

  absl::StatusOr<std::string> FeedEnd() const override {
    const MutexLock lock(mutex_);
    return contents_->feed.empty() ? "" : contents_->feed.back().cursor;
  }

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) const override {
    const MutexLock lock(mutex_);
    return contents_->ValueOf(table, key);
  }

  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view begin, std::string_view end,
                                        size_t limit) const override {
    const MutexLock lock(mutex_);
    std::vector<Row> page;
    for (auto it = contents_->rows.lower_bound({table, std::string(begin)});
         it != contents_->rows.end() && page.size() < limit; ++it) {
      const auto& [in_table, key] = it->first;
      if (in_table != table || (!end.empty() && key >= end)) break;
      page.push_back({table, key, it->second});
    }
    return page;
  }

 private:
  std::vector<uint64_t> Numbers() const {
    const MutexLock lock(mutex_);
    std::vector<uint64_t> numbers(contents_->matches.size());
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
  }

  std::vector<StoredMatch> Page(std::span<const uint64_t> numbers, size_t limit) const {
    const MutexLock lock(mutex_);
    std::vector<StoredMatch> page;
    size_t bytes = 0;
    for (const uint64_t number : numbers) {
      if (page.size() == limit || bytes >= kPageBytes) break;
      if (number == 0 || number > contents_->matches.size() ||
          contents_->matches[number - 1].removed)
        continue;
      bytes += page.emplace_back(contents_->matches[number - 1].Stored()).header.size();
    }
    return page;
  }

  absl::StatusOr<MemoryMatch*> Find(std::string_view id) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const auto found = contents_->indexes.find(id);
    if (found == contents_->indexes.end()) {
      return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(id));
    }
    MemoryMatch& match = contents_->matches[found->second];
    if (match.removed) return MatchPruned(id);
    return &match;
  }

  absl::Status Write(std::span<PendingCommit> group) {
    const MutexLock lock(mutex_);
    contents_->AddGroup(group);
    return absl::OkStatus();
  }

  const uint64_t epoch_;
  mutable Mutex mutex_;
  Contents* const contents_ ABSL_PT_GUARDED_BY(mutex_);
  WriteNotifier notifier_;
  Committer committer_;
};

}  // namespace

std::unique_ptr<Store> OpenMemoryStore(const std::string& name) {
  static Mutex mutex;
  static std::map<std::string, Contents> stores;
  const MutexLock lock(mutex);
  const auto [found, is_new] = stores.try_emplace(name);
  if (is_new) found->second.epoch = stores.size();
  return std::make_unique<MemoryStore>(found->second);
}

}  // namespace scoresheet::test
