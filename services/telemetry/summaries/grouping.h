// How a query parts its matches: into groups, and in a comparison into two sides of each.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/telemetry/summaries/match_fields.h"
#include "services/telemetry/summaries/partition.h"

namespace scoresheet {

using Segment = std::vector<std::string>;  // A value for each of the fields that segment.

struct GroupKey {
  Partition partition;  // A dimension that does not part the groups is left empty.
  Segment segment;

  bool operator<(const GroupKey& other) const;
};

// With no comparison, every match is on the second.
enum class Side : uint8_t { kBefore, kAfter };

class Grouping {
 public:
  using Dimensions = std::set<int>;

  static absl::StatusOr<Grouping> Read(const v1::QueryStatsRequest& request);

  const Dimensions& asked() const { return asked_; }
  bool by(v1::Dimension dimension) const { return by_.contains(dimension); }
  const std::vector<FieldName>& fields() const { return fields_; }
  bool compares() const { return !sides_.empty(); }

  GroupKey KeyOf(const Partition& partition, Segment segment) const;
  std::optional<Side> SideOf(const Partition& partition) const;

  v1::StatsGroup NameOf(const GroupKey& key, const Dimensions& shown) const;

 private:
  Dimensions asked_;
  Dimensions by_;  // Also those that `split` adds.
  std::vector<FieldName> fields_;
  std::vector<v1::ComparedSide> sides_;
};

}  // namespace scoresheet
