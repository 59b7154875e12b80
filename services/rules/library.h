#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "absl/status/statusor.h"
#include "scoresheet/v1/library_service.pb.h"
#include "services/base/caller.h"
#include "services/matches/people/erasure.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Each owner's saved profiles. An empty owner is "local". Thread-safe; a call blocks
// until what it changes is on disk. The store and the registry must outlive it.
class Library {
 public:
  Library(Store& store, const Registry& registry, std::function<int64_t()> now_ms)
      : repository_(store, registry), now_ms_(std::move(now_ms)) {}

  absl::StatusOr<v1::SaveProfileResponse> SaveProfile(const Caller& caller,
                                                      const v1::SaveProfileRequest& request);
  absl::StatusOr<v1::ListProfilesResponse> ListProfiles(const Caller& caller,
                                                        const v1::ListProfilesRequest& request);
  absl::StatusOr<v1::GetProfileResponse> GetProfile(const Caller& caller,
                                                    const v1::GetProfileRequest& request);
  absl::StatusOr<v1::StarProfileResponse> StarProfile(const Caller& caller,
                                                      const v1::StarProfileRequest& request);
  absl::StatusOr<v1::DeleteProfileResponse> DeleteProfile(const Caller& caller,
                                                          const v1::DeleteProfileRequest& request);

  // Deletes the person's library, and with it every key that holds their id.
  absl::StatusOr<uint64_t> Erase(const Erasure& erasure);

 private:
  const MatchRepository repository_;
  const std::function<int64_t()> now_ms_;
};

}  // namespace scoresheet
