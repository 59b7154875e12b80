#pragma once

#include <rocksdb/db.h>

namespace scoresheet::rocks {

// Replaces every file that can hold a key or a value: the write-ahead logs, the tables and the
// manifest. It succeeds only once it has seen that the old ones are gone.
rocksdb::Status PurgeFiles(rocksdb::DB& db);

}  // namespace scoresheet::rocks
