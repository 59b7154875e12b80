// What the writer and the checker of case files agree on. Each format is frozen:
// docs/reference/evidence.md gives them to outsiders.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/event.h"
#include "engine/core/hash.h"
#include "engine/core/limits.h"
#include "scoresheet/storage/v1/case.pb.h"

namespace scoresheet {

inline constexpr std::string_view kCaseMark = R"({"scoresheet_case":)";
inline constexpr int kNewestCaseFormat = 2;

// More than the largest match needs.
inline constexpr size_t kCaseFileBytes = 512 * limits::kMiB;

std::string CaseFirstLine(int format);
std::string CaseEventLine(const Event& event);
absl::StatusOr<Event> ReadCaseEvent(const storage::v1::CaseEvent& line);

// What the seal signs, given the hash of all that comes before it.
std::string SealedText(const Bytes32& hash);

// The seal has this one spelling, since it cannot cover itself.
std::string SealLine(const storage::v1::CaseSeal& seal);

}  // namespace scoresheet
