#include "services/store/rocksdb/writer.h"

#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/ret_check.h"
#include "services/store/cursor.h"
#include "services/store/write_batch.h"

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
class Writer::Batch final : public WriteBatch<Tip> {
 public:
  Batch(Writer& writer, std::span<const PendingCommit> group)
      : writer_(writer), view_(writer.database_) {
    constexpr size_t kOthers = 8;  // A new match's keys, the feed's group and the journal's record.
    size_t changes = kOthers;
    for (const PendingCommit& pending : group) {
      changes += 1 + pending.blocks.size() + pending.transaction.writes.size();
      for (const Row& row : pending.transaction.conditions) {
        row_changes_.try_emplace(keys::Row(row.table, row.key));
      }
      for (const RowUpdate& row : pending.transaction.updates) {
        row_changes_.try_emplace(keys::Row(row.table, row.key));
      }
    }
    changes_.reserve(changes);
  }

  std::vector<Change> Finish() {
    if (!feed_.sizes().empty()) {
      feed_.set_nonce(RandomNonce());
      Put(keys::Feed(++writer_.last_feed_group_), feed_.SerializeAsString());
    }
    return std::move(changes_);
  }

 private:
  absl::StatusOr<RowUpdate::Value> GetRow(Table table, const std::string& row_key) override {
    const std::string key = keys::Row(table, row_key);
    const std::optional<size_t> changed = row_changes_.at(key);
    if (!changed) return view_.Get(key);
    const Change& change = changes_[*changed];
    return change.kind == Change::Kind::kPut ? RowUpdate::Value(change.value) : std::nullopt;
  }

  absl::StatusOr<Tip*> FindMatch(const std::string& id) override {
    if (Tip* tip = writer_.tips_.Find(id)) {
      // Or an append would overwrite a block, or leave a gap before one.
      RET_CHECK(tip->head.blocks() == (tip->events + kBlockEvents - 1) / kBlockEvents);
      return tip;
    }
    ASSIGN_OR_RETURN(std::optional<Tip> tip, ReadTip(view_, id));
    return tip ? writer_.tips_.Add(id, *std::move(tip)) : nullptr;
  }

  Tip* CreateMatch(const std::string& id, std::string header) override {
    Tip* tip = writer_.tips_.Add(id, {});
    tip->ordinal = ++writer_.last_match_;
    storage::v1::MatchEntry entry;
    entry.set_id(id);
    entry.set_header(std::move(header));
    Put(keys::Id(id), Encode(tip->ordinal));
    Put(keys::Match(tip->ordinal), entry.SerializeAsString());
    return tip;
  }

  void WriteBlocksAndSummary(Tip& tip, PendingCommit& pending) override {
    MatchWrite& write = *pending.transaction.match;
    bool head_changed = write.header.has_value();
    uint32_t index = BlockOf(tip.events + 1);
    for (std::string& block : pending.blocks) {
      const bool is_new = index == tip.head.blocks();
      changes_.push_back({is_new ? Change::Kind::kPut : Change::Kind::kExtendBlock,
                          keys::Block(tip.ordinal, index++), std::move(block)});
      if (!is_new) continue;
      tip.head.set_blocks(index);
      tip.head.set_turn(pending.last_block_turn);
      head_changed = true;
    }
    if (write.summary && *write.summary != tip.head.summary()) {
      writer_.tips_.Charge(write.summary->size());
      tip.head.set_summary(*std::move(write.summary));
      head_changed = true;
    }
    if (head_changed) Put(keys::Head(tip.ordinal), tip.head.SerializeAsString());
  }

  void AddToFeed(const Tip& tip, const MatchWrite& write, const FeedEntry& entry) override {
    uint32_t size = entry.count << kFeedCountShift | (entry.created ? kFeedCreated : 0);
    if (size == 0) {
      feed_.add_notices(static_cast<uint32_t>(entry.notice));
    } else if (write.summary) {
      size |= kFeedSetSummary;
    }
    feed_.add_sizes(size);
    feed_.add_after(entry.after);
    feed_.add_ordinal_steps(static_cast<int64_t>(tip.ordinal - last_in_feed_));
    last_in_feed_ = tip.ordinal;
  }

  // The entry stays, so that the feed can name the match and a gap still means damage.
  void RemoveMatch(Tip& tip, const std::string& id) override {
    for (uint32_t index = 0; index < tip.head.blocks(); ++index) {
      changes_.push_back({Change::Kind::kDelete, keys::Block(tip.ordinal, index)});
    }
    changes_.push_back({Change::Kind::kDelete, keys::Head(tip.ordinal)});
    storage::v1::MatchEntry entry;
    entry.set_id(id);
    entry.set_removed(true);
    Put(keys::Match(tip.ordinal), entry.SerializeAsString());
  }

  void SetRow(Row row) override {
    std::string key = keys::Row(row.table, row.key);
    if (const auto read = row_changes_.find(key); read != row_changes_.end()) {
      read->second = changes_.size();
    }
    changes_.push_back({row.value ? Change::Kind::kPut : Change::Kind::kDelete, std::move(key),
                        std::move(row.value).value_or("")});
  }

  void Put(std::string key, std::string value) {
    changes_.push_back({Change::Kind::kPut, std::move(key), std::move(value)});
  }

  Writer& writer_;
  const Database::View view_;
  std::vector<Change> changes_;
  // For each row that the group reads, its last index in `changes_`.
  absl::flat_hash_map<std::string, std::optional<size_t>> row_changes_;
  storage::v1::FeedGroup feed_;
  Ordinal last_in_feed_ = 0;
};

absl::Status Writer::Write(std::span<PendingCommit> group) {
  if (const absl::Status status = TryWrite(group); !status.ok()) {
    loaded_ = false;
    tips_ = {};
    return Refuse(v1::REASON_OUTCOME_UNKNOWN, "the store cannot write to its disk: {}",
                  MessageOf(status));
  }
  tips_.Trim();
  return absl::OkStatus();
}

absl::Status Writer::TryWrite(std::span<PendingCommit> group) {
  if (database_.needs_recovery()) RETURN_IF_ERROR(database_.Recover());
  if (!loaded_) RETURN_IF_ERROR(LoadCounters());

  Batch batch(*this, group);
  batch.AddGroup(group);
  std::vector<Change> changes = batch.Finish();
  return changes.empty() ? absl::OkStatus() : database_.Write(std::move(changes));
}

absl::Status Writer::LoadCounters() {
  const Database::View view(database_);
  ASSIGN_OR_RETURN(last_match_, ReadLastOrdinal(view));
  ASSIGN_OR_RETURN(last_feed_group_, view.LastNumber(keys::FeedFrom(1)));
  loaded_ = true;
  return absl::OkStatus();
}

}  // namespace scoresheet::rocks
