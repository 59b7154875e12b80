#include "services/server/http/uploads.h"

#include <algorithm>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::http {

Uploads::Id Uploads::Begin() {
  const MutexLock lock(mutex_);
  bodies_.try_emplace(next_id_);
  return next_id_++;
}

void Uploads::Append(Id id, std::string_view part) {
  constexpr size_t kAllBodiesBytes = 128 * limits::kMiB;
  const MutexLock lock(mutex_);
  const auto body = bodies_.find(id);
  if (body == bodies_.end()) return;
  body->second.append(part);
  bytes_ += part.size();
  while (bytes_ > kAllBodiesBytes) {
    const size_t mean = bytes_ / bodies_.size();
    const auto dropped = std::ranges::find_if(
        bodies_, [mean](const auto& other) { return other.second.size() >= mean; });
    bytes_ -= dropped->second.size();
    bodies_.erase(dropped);
  }
}

absl::StatusOr<std::string> Uploads::Take(Id id) {
  const MutexLock lock(mutex_);
  auto body = bodies_.extract(id);
  if (!body) return Refuse(v1::REASON_OVERLOADED, "too many uploads are under way; retry shortly");
  bytes_ -= body.mapped().size();
  return std::move(body.mapped());
}

}  // namespace scoresheet::http
