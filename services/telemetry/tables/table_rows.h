// The rows of the exported tables. docs/reference/telemetry.md lists their columns.

#pragma once

#include <cstdint>
#include <string>

#include "engine/core/effect.h"
#include "scoresheet/v1/match.pb.h"
#include "services/base/records.h"
#include "services/telemetry/summaries/partition.h"

namespace scoresheet {

// `match` is as the caller may see it. `counted` is whether figures count it.
Record MatchRow(const v1::Match& match, const Partition& partition, bool counted);
Record SeatRow(const v1::Match& match, int seat);
Record EventRow(const std::string& match, const v1::Event& event);

struct EffectPlace {
  uint32_t sequence = 0;
  uint32_t turn = 0;
  int64_t seat = -1;  // Whose it is, if anybody's.
  bool undone = false;
};
Record EffectRow(const std::string& match, const EffectPlace& place, const Effect& effect);

}  // namespace scoresheet
