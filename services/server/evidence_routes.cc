#include <chrono>
#include <mutex>

#include "scoresheet/v1/admin_service.pb.h"
#include "services/audit/case_file/export.h"
#include "services/audit/erasure/erase.h"
#include "services/base/routes.h"
#include "services/log/receipts.h"
#include "services/matches/index/indexer.h"

namespace scoresheet {
namespace {

// Keeps the index up to date on a reader's thread, so that the other chores never wait for it.
class IndexChore {
 public:
  explicit IndexChore(Backend& backend) : backend_(backend) {}

  // Starts a round unless one is under way, and returns how the last one went.
  absl::Status Tick() {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() < rest_until_) return status_;
    if (!std::exchange(busy_, true)) backend_.readers.Post([this] { Round(); });
    return status_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A round is short, because a shutdown waits for it.
  void Round() {
    constexpr int kSegmentsPerRound = 8;
    absl::StatusOr<bool> more = true;
    Clock::time_point last_look;
    for (int i = 0; i < kSegmentsPerRound && more.value_or(false); ++i) {
      last_look = Clock::now();
      more = IndexNextSegment(backend_.repository);
    }
    const std::scoped_lock lock(mutex_);
    status_ = more.status();
    busy_ = false;
    // To find that there is no work takes long if the newest matches are all pruned.
    if (more.ok() && !*more) rest_until_ = last_look + 20 * (Clock::now() - last_look);
  }

  Backend& backend_;
  std::mutex mutex_;
  bool busy_ = false;
  Clock::time_point rest_until_;
  absl::Status status_;
};

absl::StatusOr<v1::ErasePlayerResponse> AnswerErasure(Backend& backend,
                                                      const v1::ErasePlayerRequest& request) {
  return ErasePlayer(backend.repository.store(), backend.erasers, request);
}

absl::StatusOr<v1::CompactResponse> AnswerCompaction(Store& store,
                                                     const v1::CompactRequest& /*request*/) {
  RETURN_IF_ERROR(store.Compact());
  return v1::CompactResponse();
}

}  // namespace

absl::Status RouteEvidence(Backend& backend, Routes& routes) {
  RETURN_IF_ERROR(backend.signer.Prepare());
  auto& notary = backend.Make<ReceiptService>(backend.repository, backend.signer);
  routes.Read<v1::SignReceiptRequest>(notary, &ReceiptService::SignReceipt);
  routes.Read<v1::CheckReceiptRequest>(notary, &ReceiptService::CheckReceipt);
  routes.Read<v1::GetTombstoneRequest>(notary, &ReceiptService::GetTombstone);
  routes.Read<v1::ListSigningKeysRequest>(notary, &ReceiptService::ListSigningKeys);
  routes.Read<v1::RotateSigningKeyRequest>(notary, &ReceiptService::RotateSigningKey);

  const CaseSources& sources = backend.Make<CaseSources>(
      CaseSources{backend.repository, backend.games, backend.signer, backend.now_ms});
  routes.Pages<v1::ExportCaseRequest>(sources, PageCase);

  routes.Read<v1::ErasePlayerRequest>(backend, AnswerErasure);
  routes.Read<v1::CompactRequest>(backend.repository.store(), AnswerCompaction);

  auto& index = backend.Make<IndexChore>(backend);
  backend.chores.push_back({"index matches", [&index] { return index.Tick(); }});
  return absl::OkStatus();
}

}  // namespace scoresheet
