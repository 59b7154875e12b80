#include "services/admin/rebuild.h"

#include "engine/core/status.h"
#include "services/matches/index/indexer.h"
#include "services/telemetry/summaries/pruned.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {
namespace {

class RebuildPager : public Pager<v1::RebuildResponse> {
 public:
  explicit RebuildPager(Summariser& summariser) : summariser_(summariser) {}

  absl::StatusOr<Page<v1::RebuildResponse>> NextPage() override {
    Store& store = summariser_.repository().store();
    if (!std::exchange(begun_, true)) {
      RETURN_IF_ERROR(ResetIndex(store));
      const absl::Status status = summaries::BeginRebuild(store);
      if (!IsConflict(status)) RETURN_IF_ERROR(status);  // On a conflict, join the other rebuild.
    }
    ASSIGN_OR_RETURN(const bool done, summariser_.Rebuild());

    ASSIGN_OR_RETURN(Row row, summaries::ReadRow(store, summaries::kRebuildKey));
    if (done || !row.value) {
      ASSIGN_OR_RETURN(row, summaries::ReadRow(store, summaries::kCurrentKey));
    }
    ASSIGN_OR_RETURN(const auto checkpoint, summaries::DecodeCheckpoint(row));
    ASSIGN_OR_RETURN(const int64_t pruned, summaries::CountPruned(store));
    v1::RebuildResponse response;
    response.set_matches(checkpoint.matches + pruned);
    response.set_matches_unreadable(checkpoint.unreadable);
    response.set_done(done);
    return Page<v1::RebuildResponse>{std::move(response), done};
  }

 private:
  Summariser& summariser_;
  bool begun_ = false;
};

}  // namespace

std::unique_ptr<Pager<v1::RebuildResponse>> PageRebuild(Summariser& summariser,
                                                        const v1::RebuildRequest& /*request*/) {
  return std::make_unique<RebuildPager>(summariser);
}

}  // namespace scoresheet
