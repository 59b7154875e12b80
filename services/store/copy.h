// Moves everything from one kind of store to another.

#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "services/store/store.h"

namespace scoresheet {

struct CopyProgress {
  bool checking = false;  // The copy is made, and is being read back.
  uint64_t matches = 0;
  uint64_t events = 0;
};

// Tells one store from another, even from a copy of it. Empty until it has a match.
absl::StatusOr<std::string> StoreIdentity(const Store& store);

// Makes `to`, which is empty or holds an unfinished copy of `from`, the same as `from`; then reads
// it all back and compares. Nobody else may be writing to either. The new feed has each match as
// one entry, and the index is left to be rebuilt.
absl::StatusOr<CopyProgress> CopyStore(const Store& from, Store& to,
                                       const std::function<void(const CopyProgress&)>& report);

// Lets servers start on the copy.
absl::Status FinishCopy(Store& to);

// Fails if a copy into `store` has begun and not finished.
absl::Status CheckNoCopyUnderWay(const Store& store);

}  // namespace scoresheet
