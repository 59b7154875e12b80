#pragma once

#include <memory>
#include <string>

#include "services/store/store.h"

namespace scoresheet::test {

// A store in plain containers, for TSan, which cannot see how Debian's RocksDB synchronises. It
// commits in groups on a thread of its own, as the real ones do. Within one process, reopening a
// name after its store is closed gives the same contents again.
std::unique_ptr<Store> OpenMemoryStore(const std::string& name);

}  // namespace scoresheet::test
