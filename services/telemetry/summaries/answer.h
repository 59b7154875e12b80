#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/telemetry/summaries/rows.h"
#include "services/telemetry/summaries/selection.h"

namespace scoresheet {

// The figures that one query has gathered, from the summaries or from matches, in its groups.
class StatsAnswer {
 public:
  static absl::StatusOr<StatsAnswer> For(const MatchRepository& repository,
                                         const v1::QueryStatsRequest& request);

  const Selection& selection() const { return selection_; }

  // Replaces the figures with a generation's and the pruned matches'. They are consistent only if
  // its checkpoint's revision is the same afterwards.
  absl::Status ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint);

  void Add(const Partition& partition, const Figures& figures);

  // At least one, and the last is `done`.
  std::vector<v1::QueryStatsResponse> Pages(const Registry& games) const;

 private:
  using Dimensions = std::set<int>;

  struct Group {
    Figures figures;
    std::set<std::string> kinds;
    std::set<Partition> partitions;  // Of the matches that it counts, without their days.
    int64_t pruned = 0;
  };

  explicit StatsAnswer(Selection selection) : selection_(std::move(selection)) {}

  bool by_stacks() const;
  Group& GroupOf(const Partition& partition);
  void AddTotals(const Partition& partition, MatchTotals totals);

  absl::Status ReadSums(const Store& store, const summaries::Keys& keys);
  absl::Status ReadSources(const Store& store, const summaries::Keys& keys,
                           const std::string& kind);

  Dimensions ShownDimensions() const;
  v1::GroupStats Present(const Partition& key, const Group& group, const Dimensions& shown,
                         const Registry& games) const;

  Selection selection_;
  Dimensions asked_;
  Dimensions by_;  // Also those that `split` adds.
  bool all_kinds_ = false;
  std::map<Partition, Group> groups_;  // A dimension that is not in `by_` is left empty.
};

}  // namespace scoresheet
