// The rules of a transaction, which are the same in every store.

#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "engine/core/status.h"
#include "services/base/ret_check.h"
#include "services/store/committer.h"
#include "services/store/store.h"

namespace scoresheet {

// Where a match ends. Each store extends it with what else an append needs.
struct MatchTip {
  uint32_t events = 0;
  uint32_t turns = 0;
  bool removed = false;
};

// Whether the match can take the write. `tip` is null if there is no such match.
inline absl::Status CheckMatchWrite(const MatchWrite& write, const MatchTip* tip) {
  if (tip == nullptr) {
    if (write.header) return absl::OkStatus();
    return Refuse(v1::REASON_STALE_STATE, "there is no match {}", Quote(write.id));
  }
  if (tip->removed) return MatchPruned(write.id);
  if (write.header) return Refuse(v1::REASON_STALE_STATE, "match {} exists", Quote(write.id));
  if (tip->events == write.expected_events) return absl::OkStatus();
  v1::Error error = ToError(Refuse(v1::REASON_STALE_STATE, "match {} has {} events, not {}",
                                   Quote(write.id), tip->events, write.expected_events));
  error.set_events(tip->events);
  return FromError(error);
}

// Checks a group's transactions in order, each against the store and against those before it. A
// store's subclass says only how each change is stored.
template <std::derived_from<MatchTip> Tip>
class WriteBatch {
 public:
  virtual ~WriteBatch() = default;

  // Sets each outcome. A transaction that fails adds nothing.
  void AddGroup(std::span<PendingCommit> group) {
    for (PendingCommit& pending : group) pending.outcome = Add(pending);
  }

 private:
  // Reads, which see what the batch has changed so far.
  virtual absl::StatusOr<RowUpdate::Value> GetRow(Table table, const std::string& key) = 0;
  virtual absl::StatusOr<Tip*> FindMatch(const std::string& id) = 0;  // Null if there is none.
  // See MatchWrite::expected_chain.
  virtual bool HasChain(const Tip& /*tip*/, const Bytes32& /*chain*/) { return true; }

  // Writes, which cannot fail. The caller updates the fields of MatchTip afterwards.
  virtual Tip* CreateMatch(const std::string& id, std::string header) = 0;
  virtual void WriteBlocksAndSummary(Tip& tip, PendingCommit& pending) = 0;
  virtual void AddToFeed(const Tip& tip, const MatchWrite& write, const FeedEntry& entry) = 0;
  virtual void RemoveMatch(Tip& tip, const std::string& id) = 0;
  virtual void SetRow(Row row) = 0;

  absl::Status Add(PendingCommit& pending) {
    for (const Row& condition : pending.transaction.conditions) {
      ASSIGN_OR_RETURN(const auto value, GetRow(condition.table, condition.key));
      if (value != condition.value) {
        return Refuse(v1::REASON_STALE_STATE, "another write came first");
      }
    }
    for (const RowUpdate& update : pending.transaction.updates) {
      ASSIGN_OR_RETURN(const auto before, GetRow(update.table, update.key));
      ASSIGN_OR_RETURN(auto after, update.change(before));
      pending.transaction.writes.push_back({update.table, update.key, std::move(after)});
    }
    if (pending.transaction.match) RETURN_IF_ERROR(AddMatchWrite(pending));
    for (Row& row : pending.transaction.writes) SetRow(std::move(row));
    return absl::OkStatus();
  }

  absl::Status AddMatchWrite(PendingCommit& pending) {
    MatchWrite& write = *pending.transaction.match;
    ASSIGN_OR_RETURN(Tip * tip, FindMatch(write.id));
    RETURN_IF_ERROR(CheckMatchWrite(write, tip));
    const bool creates = tip == nullptr;
    if (!creates && write.expected_chain && !HasChain(*tip, *write.expected_chain)) {
      return Refuse(v1::REASON_STALE_STATE, "match {} now has other events", Quote(write.id));
    }
    // EncodeBlocks has checked the write's own events, but not how they join the stored ones. A
    // break would damage the block, and an unknown notice would stop every reader of the feed.
    RET_CHECK(creates || pending.new_events == 0 || pending.turns_before == tip->turns);
    RET_CHECK(write.notice <= Notice::kLast);

    if (creates) tip = CreateMatch(write.id, *std::move(write.header));
    WriteBlocksAndSummary(*tip, pending);
    const bool adds = creates || pending.new_events > 0;
    if (adds) {
      AddToFeed(*tip, write,
                {.created = creates, .after = tip->events, .count = pending.new_events});
    }
    tip->events += pending.new_events;
    if (pending.new_events > 0) tip->turns = pending.last_turn;
    if (!adds || write.notice != Notice::kNone) {
      AddToFeed(*tip, write, {.after = tip->events, .notice = write.notice});
    }
    if (write.notice == Notice::kRemoved) {
      RemoveMatch(*tip, write.id);
      tip->removed = true;
    }
    return absl::OkStatus();
  }
};

}  // namespace scoresheet
