#include "services/store/rocksdb/writer.h"

#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/store/block_codec.h"
#include "services/store/cursor.h"

namespace scoresheet::rocks {
namespace {

// About 130,000 matches with short ids and summaries.
constexpr size_t kTipGenerationBytes = 16 * limits::kMiB;

}  // namespace

Tip* TipCache::Find(const std::string& id) {
  if (const auto found = recent_.find(id); found != recent_.end()) return &found->second;
  auto node = older_.extract(id);
  return node ? Add(id, std::move(node.mapped())) : nullptr;
}

Tip* TipCache::Add(const std::string& id, Tip tip) {
  Charge(sizeof(std::string) + id.size() + sizeof(tip) + tip.head.summary().size());
  return &recent_.insert_or_assign(id, std::move(tip)).first->second;
}

void TipCache::Trim() {
  if (recent_bytes_ < kTipGenerationBytes) return;
  older_ = std::exchange(recent_, {});
  recent_bytes_ = 0;
}

// What the transactions accepted so far in a group will write.
struct Writer::Batch {
  void Put(std::string key, std::string value) {
    changes.push_back({Change::Kind::kPut, std::move(key), std::move(value)});
  }

  void AddToFeed(Ordinal match, uint32_t flags, uint32_t after, uint32_t count) {
    feed.add_ordinal_steps(static_cast<int64_t>(match - std::exchange(last_in_feed, match)));
    feed.add_after(after);
    feed.add_sizes(count << kFeedCountShift | flags);
  }

  void AddNotice(Ordinal match, uint32_t after, Notice notice) {
    AddToFeed(match, /*flags=*/0, after, 0);
    feed.add_notices(static_cast<uint32_t>(notice));
  }

  // The entry stays, so that the feed can name the match and a gap still means damage.
  void Remove(const std::string& id, Tip& tip) {
    for (uint32_t index = 0; index < tip.head.blocks(); ++index) {
      changes.push_back({Change::Kind::kDelete, keys::Block(tip.ordinal, index)});
    }
    changes.push_back({Change::Kind::kDelete, keys::Head(tip.ordinal)});
    storage::v1::MatchEntry entry;
    entry.set_id(id);
    entry.set_removed(true);
    Put(keys::Match(tip.ordinal), entry.SerializeAsString());
    tip.removed = true;
  }

  void SetRow(Row row) {
    std::string key = keys::Row(row.table, row.key);
    row_changes[key] = changes.size();
    changes.push_back({row.value ? Change::Kind::kPut : Change::Kind::kDelete, std::move(key),
                       std::move(row.value).value_or("")});
  }

  absl::StatusOr<bool> Holds(const Row& condition, const Reader& reader) const {
    const auto found = row_changes.find(keys::Row(condition.table, condition.key));
    if (found == row_changes.end()) {
      ASSIGN_OR_RETURN(const auto stored, reader.Get(condition.table, condition.key));
      return stored == condition.value;
    }
    const Change& change = changes[found->second];
    return change.kind == Change::Kind::kPut ? condition.value == change.value : !condition.value;
  }

  std::vector<Change> changes;
  absl::flat_hash_map<std::string, size_t> row_changes;  // Where each row last is in `changes`.
  storage::v1::FeedGroup feed;
  Ordinal last_in_feed = 0;
};

void Writer::Write(std::span<Pending> group) {
  const absl::Status status = TryWrite(group);
  if (status.ok()) return tips_.Trim();

  loaded_ = false;
  tips_ = {};
  // Even a refusal is withdrawn, since it may rest on a write in this group.
  const absl::Status unknown = Refuse(v1::REASON_OUTCOME_UNKNOWN,
                                      "the store cannot write to its disk: {}", MessageOf(status));
  for (Pending& pending : group) pending.outcome = unknown;
}

absl::Status Writer::TryWrite(std::span<Pending> group) {
  if (database_.needs_recovery()) RETURN_IF_ERROR(database_.Recover());
  if (!loaded_) RETURN_IF_ERROR(LoadCounters());

  Batch batch;
  batch.changes.reserve(2 * group.size());
  const Reader reader(database_, epoch_);
  for (Pending& pending : group) pending.outcome = Add(pending, reader, batch);
  if (!batch.feed.sizes().empty()) {
    batch.feed.set_nonce(DrawNonce());
    batch.Put(keys::Feed(++last_feed_group_), batch.feed.SerializeAsString());
  }
  return batch.changes.empty() ? absl::OkStatus() : database_.Write(std::move(batch.changes));
}

absl::Status Writer::LoadCounters() {
  const Reader reader(database_, epoch_);
  ASSIGN_OR_RETURN(last_match_, reader.LastNumber(keys::MatchesFrom(1)));
  ASSIGN_OR_RETURN(last_feed_group_, reader.LastNumber(keys::FeedFrom(1)));
  loaded_ = true;
  return absl::OkStatus();
}

// Adds nothing to the batch unless it adds everything.
absl::Status Writer::Add(Pending& pending, const Reader& reader, Batch& batch) {
  for (const Row& condition : pending.transaction.conditions) {
    ASSIGN_OR_RETURN(const bool holds, batch.Holds(condition, reader));
    if (!holds) return Refuse(v1::REASON_STALE_STATE, "another write came first");
  }
  if (pending.transaction.match) RETURN_IF_ERROR(AddMatchWrite(pending, reader, batch));
  for (Row& row : pending.transaction.writes) batch.SetRow(std::move(row));
  return absl::OkStatus();
}

absl::StatusOr<Tip*> Writer::FindTip(const std::string& id, const Reader& reader) {
  if (Tip* tip = tips_.Find(id)) return tip;
  ASSIGN_OR_RETURN(std::optional<Tip> tip, reader.FindTip(id));
  return tip ? tips_.Add(id, *std::move(tip)) : nullptr;
}

absl::Status Writer::AddMatchWrite(Pending& pending, const Reader& reader, Batch& batch) {
  MatchWrite& write = *pending.transaction.match;
  const bool creates = write.header.has_value();
  ASSIGN_OR_RETURN(Tip * tip, FindTip(write.id, reader));
  if (tip != nullptr && tip->removed) return MatchPruned(write.id);
  RETURN_IF_ERROR(CheckPlace(write, tip ? std::optional(tip->events) : std::nullopt));
  if (creates) {
    tip = tips_.Add(write.id, {.ordinal = ++last_match_});
    storage::v1::MatchEntry entry;
    entry.set_id(write.id);
    entry.set_header(*std::move(write.header));
    batch.Put(keys::Id(write.id), Encode(tip->ordinal));
    batch.Put(keys::Match(tip->ordinal), entry.SerializeAsString());
  }

  const uint32_t flags = (creates ? kFeedCreated : 0) | (write.summary ? kFeedSetSummary : 0);
  bool head_changed = creates;
  uint32_t index = BlockOf(tip->events + 1);
  for (std::string& block : pending.blocks) {
    const bool is_new = index == tip->head.blocks();
    batch.changes.push_back({is_new ? Change::Kind::kPut : Change::Kind::kExtendBlock,
                             keys::Block(tip->ordinal, index++), std::move(block)});
    if (!is_new) continue;
    tip->head.set_blocks(index);
    tip->head.set_turn(pending.last_block_turn);
    head_changed = true;
  }
  if (write.summary && *write.summary != tip->head.summary()) {
    tips_.Charge(write.summary->size());
    tip->head.set_summary(*std::move(write.summary));
    head_changed = true;
  }
  if (head_changed) batch.Put(keys::Head(tip->ordinal), tip->head.SerializeAsString());
  const bool adds = creates || pending.new_events > 0;
  if (adds) batch.AddToFeed(tip->ordinal, flags, tip->events, pending.new_events);
  tip->events += pending.new_events;
  if (!adds || write.notice != Notice::kNone) {
    batch.AddNotice(tip->ordinal, tip->events, write.notice);
  }
  if (write.notice == Notice::kRemoved) batch.Remove(write.id, *tip);
  return absl::OkStatus();
}

}  // namespace scoresheet::rocks
