// Opaque references to people, for records that outlive an erasure. A reference is random, so once
// its two rows are gone there is nothing to test a guess at the name against.
//
// Never cache either direction: another server may erase the person.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/store/store.h"

namespace scoresheet {

using PersonRef = uint64_t;

// The reference of the empty name. It has no rows.
inline constexpr PersonRef kNobody = 0;

// What the functions below call the holder of a support or admin token. No player can have that
// name, so erasing a player never takes a namesake out of the access log.
std::string StaffName(std::string_view subject);

// The name's reference. On first use it makes one, and blocks until that is on disk.
absl::StatusOr<PersonRef> ReferTo(Store& store, std::string_view name);

// The same for many names, which share their syncs.
absl::StatusOr<std::vector<PersonRef>> ReferToAll(Store& store,
                                                  const std::vector<std::string>& names);

// The name's reference, or kNobody if it has none. For queries, which must not store the name.
absl::StatusOr<PersonRef> FindPerson(const Store& store, std::string_view name);

// The players with a reference whose names start so.
absl::StatusOr<std::map<std::string, PersonRef>> FindPlayers(const Store& store,
                                                             std::string_view prefix);

// Absent if the person has been erased.
absl::StatusOr<std::optional<std::string>> NameOf(const Store& store, PersonRef person);

// Unlinks a name from its reference. If the name is used again, it gets a new one.
absl::Status ForgetPerson(Store& store, std::string_view name);

}  // namespace scoresheet
