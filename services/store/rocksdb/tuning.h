#pragma once

#include <rocksdb/options.h>

namespace scoresheet::rocks {

// Whatever opens the database needs these options, since they include the merge operator.
rocksdb::Options TunedOptions();

}  // namespace scoresheet::rocks
