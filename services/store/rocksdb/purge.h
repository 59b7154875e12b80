#pragma once

#include <rocksdb/db.h>

#include <cstdint>
#include <functional>
#include <stop_token>

namespace scoresheet::rocks {

// Replaces every file that can hold a key or a value: the WALs, the SSTs and the manifest. It
// succeeds only once the old ones are gone. `touch` makes a no-op write.
rocksdb::Status PurgeFiles(rocksdb::DB& db, const std::function<rocksdb::Status()>& touch,
                           const std::stop_token& stop);

// The lowest sequence number that any current or future reader can see.
uint64_t OldestVisibleSequence(rocksdb::DB& db);

}  // namespace scoresheet::rocks
