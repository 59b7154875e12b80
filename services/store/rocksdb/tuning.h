#pragma once

#include <rocksdb/options.h>

namespace scoresheet::rocks {

// How the database is run. Whatever opens it needs these, for the operator that joins blocks.
rocksdb::Options TunedOptions();

}  // namespace scoresheet::rocks
