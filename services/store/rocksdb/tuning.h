#pragma once

#include <rocksdb/options.h>

namespace scoresheet::rocks {

// Whatever opens the database needs these options, since they include the merge operator.
rocksdb::Options TunedOptions();

// For a database that is written: paces its compactions' use of the disk. A deleted file then
// lingers as NAME.trash. `options.env` must be set.
void GiveWayToCommits(rocksdb::Options& options);

}  // namespace scoresheet::rocks
