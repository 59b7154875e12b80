// Tells a torn last write in the write-ahead log (WAL) from damage to acknowledged writes.
//
// None of RocksDB's recovery modes does. The default stops at the first damage and drops the rest.
// The one that tolerates only a torn tail takes a damaged length for one, and drops the rest too.
// So the tail is checked here, and RocksDB runs in the mode that tolerates nothing.

#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet::rocks {

// The size of a write-ahead log without its torn last write, if it has one. Fails as DAMAGED if
// anything else is wrong. It relies on each write having been synced before the next began.
absl::StatusOr<size_t> SizeWithoutTornTail(std::string_view wal);

}  // namespace scoresheet::rocks
