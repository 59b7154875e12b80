#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "services/store/postgres/connection.h"
#include "services/store/store.h"

namespace scoresheet::postgres {

// Creates the schema or brings it up to date, and gives the store's epoch. It refuses one that a
// newer program has written. Any number of servers may call it at once.
absl::StatusOr<uint64_t> PrepareSchema(Connection& connection, bool create);

// The format that this program writes.
uint64_t CurrentFormat();

// Every Table is in the SQL table `rows`, so that a scan of one is a single range of its index.
inline std::string RowKey(Table table, std::string_view key) {
  return std::string(1, static_cast<char>(table)).append(key);
}

}  // namespace scoresheet::postgres
