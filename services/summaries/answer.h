#pragma once

#include <map>
#include <set>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/summaries/rows.h"
#include "services/summaries/selection.h"

namespace scoresheet {

// The figures that one query has gathered, from the summaries or from matches, in its groups.
class StatsAnswer {
 public:
  static absl::StatusOr<StatsAnswer> For(const Archive& archive,
                                         const v1::QueryStatsRequest& request);

  const Selection& selection() const { return selection_; }

  // Replaces the figures with a generation's. They are of one moment only if its checkpoint's
  // revision is the same afterwards.
  absl::Status ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint);

  void Add(const Slice& slice, const Figures& figures);

  // At least one, and the last is `done`.
  std::vector<v1::QueryStatsResponse> Pages() const;

 private:
  explicit StatsAnswer(Selection selection) : selection_(std::move(selection)) {}

  bool by_stacks() const;
  Figures& GroupOf(const Slice& slice);
  v1::StatsGroup Present(const Slice& group) const;
  absl::Status ReadSources(const Store& store, const summaries::Keys& keys,
                           const std::string& kind);

  Selection selection_;
  std::set<int> by_;
  std::map<Slice, Figures> groups_;  // A dimension that was not asked for is left empty.
};

}  // namespace scoresheet
