#pragma once

#include <rocksdb/db.h>

#include <cstdint>
#include <functional>

namespace scoresheet::rocks {

// Replaces every file that can hold a key or a value: the write-ahead logs, the tables and the
// manifest. It succeeds only once it has seen that the old ones are gone. `touch` writes something
// of no account.
rocksdb::Status PurgeFiles(rocksdb::DB& db, const std::function<rocksdb::Status()>& touch);

// The lowest sequence number at which anybody reads, now or later.
uint64_t OldestVisibleSequence(rocksdb::DB& db);

}  // namespace scoresheet::rocks
