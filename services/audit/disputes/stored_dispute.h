// How a dispute is stored: one row with its whole history, and index rows.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/storage/v1/dispute.pb.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/matches/people/erasure.h"
#include "services/store/store.h"

namespace scoresheet {

// A dispute as it was read, and the changes to it since.
class StoredDispute {
 public:
  // If there is no such dispute, the result has only its match and ticket.
  static absl::StatusOr<StoredDispute> Read(const Store& store, const std::string& match,
                                            const std::string& ticket);

  // Fails with UNKNOWN_NAME if there is no such dispute.
  absl::Status CheckExists() const;
  bool exists() const { return as_read_.value.has_value(); }

  const v1::Dispute& dispute() const { return record_.dispute(); }
  v1::Dispute& dispute() { return *record_.mutable_dispute(); }
  const storage::v1::EntrySource& source(int index) const { return record_.sources(index); }

  // Whether the entry at `index` was written with this note, as far as can still be told.
  bool HasNote(int index, std::string_view note) const;

  // Whether this note may be what a redaction or an erasure took out of the entry at `index`.
  bool MayRestore(int index, std::string_view note) const;

  v1::DisputeEntry& Add(v1::DisputeEntryKind kind, int64_t now_ms, storage::v1::EntrySource source);
  void Redact(int index);

  // Stores the dispute and its index rows, on condition that it has not changed since it was read.
  void AddTo(Transaction& transaction) const;

  // With its authors' names.
  absl::StatusOr<v1::Dispute> Present(const Store& store) const;

 private:
  Row as_read_{Table::kDisputes};
  v1::DisputeState state_as_read_ = v1::DISPUTE_STATE_UNSPECIFIED;
  storage::v1::DisputeRecord record_;
};

absl::StatusOr<v1::GetDisputeResponse> GetDispute(const Store& store,
                                                  const v1::GetDisputeRequest& request);
absl::StatusOr<v1::ListDisputesResponse> ListDisputes(const Store& store,
                                                      const v1::ListDisputesRequest& request);

// Takes a player's id out of every note.
absl::StatusOr<uint64_t> EraseFromDisputes(Store& store, const Erasure& erasure);

}  // namespace scoresheet
