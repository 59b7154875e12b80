#pragma once

#include <rocksdb/env.h>

#include <memory>

#include "tests/services/server/crashes/drive.h"

namespace scoresheet::test {

// Puts all of RocksDB's files on `drive`, whatever folder they are said to be in.
std::unique_ptr<rocksdb::Env> EnvOn(Drive& drive);

}  // namespace scoresheet::test
