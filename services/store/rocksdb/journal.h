// RocksDB's cost is mostly per key, and live play adds one event to each of many blocks. So all the
// parts that one batch adds to blocks are written under one key, a record of the journal. They stay
// in memory until the record is old, and are then merged into their blocks.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "engine/core/bytes.h"
#include "engine/core/mutex.h"
#include "services/store/rocksdb/change.h"

namespace scoresheet::rocks {

// Any thread may call `Complete`. One thread at a time may call the rest.
class Journal {
 public:
  // RocksDB's sequence number. A batch is staged under the number that it is about to get, so its
  // parts become visible atomically with its other keys, and never if it fails.
  using Version = uint64_t;

  // Takes the stored records in order, before anything is staged.
  absl::Status Load(std::string_view key, std::string_view value);

  // What to write in place of `changes`. It first retires all but `keep_bytes` of the old records.
  std::vector<Change> Stage(std::vector<Change> changes, Version version, size_t keep_bytes);

  // Frees the parts that no reader at `oldest` or later needs.
  void Forget(Version oldest);

  // The whole block, given what the database holds under its key at that version.
  std::string Complete(std::string_view key, std::string stored, Version version) const;

  // Whether the database holds no record.
  bool empty() const { return records_.empty(); }

 private:
  // The parts not yet merged into one block. They are contiguous, to save cache misses.
  struct Tail {
    uint64_t first_record;
    ByteWriter parts;  // Each after its version.
  };

  // A tail that was merged, or whose block was replaced or deleted. Older snapshots still need it.
  struct ClosedTail {
    Version version;
    std::string parts;
  };

  struct Record {
    uint64_t number;
    size_t bytes = 0;
    std::vector<std::string> opened;  // The keys of the tails that begin in it.
  };

  // Takes one entry of a record: a part, or an empty one, which closes the block's tail.
  void Apply(const std::string& key, std::string_view part, Version version, Record& record);

  std::deque<Record> records_;
  size_t bytes_ = 0;
  uint64_t last_number_ = 0;
  std::deque<std::pair<Version, std::string>> closings_;  // In order, with each one's key.

  mutable Mutex mutex_;
  absl::flat_hash_map<std::string, Tail> open_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, std::vector<ClosedTail>> closed_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet::rocks
