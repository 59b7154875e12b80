// The forms in which `stats` gives its answer.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scoresheet/v1/telemetry_service.pb.h"
#include "tools/cli/table_output.h"
#include "tools/terminal/json_line.h"

namespace scoresheet::cli {

// A group, with those of its sources or pairs that one part of an answer has.
struct GroupFigures {
  const v1::GroupStats* totals;
  std::vector<const v1::SourceStats*> sources;
  std::vector<const v1::PairStats*> pairs;
};

// The same for equal groups, as their bytes need not be.
inline std::string GroupId(const auto& item) { return JsonLine::Object(item.group()); }

inline std::vector<GroupFigures> ByGroup(const v1::QueryStatsResponse& answer) {
  std::vector<GroupFigures> groups;
  std::map<std::string, size_t> places;
  for (const v1::GroupStats& totals : answer.groups()) {
    places[GroupId(totals)] = groups.size();
    groups.push_back({.totals = &totals});
  }
  for (const auto& source : answer.sources())
    groups[places[GroupId(source)]].sources.push_back(&source);
  for (const auto& pair : answer.pairs()) groups[places[GroupId(pair)]].pairs.push_back(&pair);
  return groups;
}

struct LeftOut {
  // Of a message that counts them: a group's totals, or the whole answer.
  static LeftOut Of(const auto& counts) {
    return {counts.matches_open(), counts.matches_unplayed(), counts.matches_unmeasured()};
  }

  // "8 matches still open, and 1 that ended with no action". Empty if there are none.
  std::string Text(v1::Metric metric) const;

  uint64_t open = 0;
  uint64_t unplayed = 0;
  uint64_t unmeasured = 0;
};

// In each, `answer` is some sources or pairs, with their groups.
void PrintStatsTables(const v1::QueryStatsRequest& request, const v1::QueryStatsResponse& answer);
void PrintStatsJson(const v1::QueryStatsRequest& request, const v1::QueryStatsResponse& answer);
void ExportStats(const v1::QueryStatsRequest& request, const v1::QueryStatsResponse& answer,
                 TableOutput& output);

}  // namespace scoresheet::cli
