#include "services/store/write_batch.h"

namespace scoresheet {

absl::Status CheckMatchWrite(const MatchWrite& write, const MatchTip* tip) {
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

}  // namespace scoresheet
