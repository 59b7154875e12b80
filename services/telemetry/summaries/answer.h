#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/telemetry/summaries/rows.h"
#include "services/telemetry/summaries/selection.h"
#include "services/telemetry/summaries/source_sums.h"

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

  // Like `ReadFrom`, it fails once the answer would take too much memory.
  absl::Status Add(const Partition& partition, const Figures& figures);

  // Whether any group's matches differ in version, in profile or in whether bots played.
  bool blends() const;

  // Takes the next page out of the finished answer. The last is `done`.
  v1::QueryStatsResponse TakePage(const Registry& games);

 private:
  using Dimensions = std::set<int>;

  struct Group {
    MatchTotals totals;
    SourceSums sources;
    std::set<std::string> kinds;
    std::set<Partition> partitions;  // Of the matches that it counts, without their days.
    int64_t pruned = 0;
  };

  explicit StatsAnswer(Selection selection) : selection_(std::move(selection)) {}

  bool by_stacks() const;
  bool all_kinds() const { return all_kinds_ || (all_kinds_if_no_relics_ && !has_relics_); }

  Group& GroupOf(const Partition& partition);
  absl::Status AddTotals(const Partition& partition, MatchTotals totals);
  absl::Status AddKind(Group& group, const std::string& kind);
  absl::Status AddSource(Group& group, const Figures::Key& key, const SourceFigures& figures);
  void Pack();
  absl::Status CheckSize() const;

  absl::Status ReadSums(const Store& store, const summaries::Keys& keys);
  absl::Status ReadSources(const Store& store, const summaries::Keys& keys,
                           const std::string& kind);

  Dimensions ShownDimensions() const;
  v1::GroupStats Present(const Partition& key, const Group& group, const Dimensions& shown,
                         const Registry& games) const;
  std::optional<v1::SourceStats> TakeSource(Group& group);

  Selection selection_;
  Dimensions asked_;
  Dimensions by_;  // Also those that `split` adds.
  bool all_kinds_ = false;
  bool all_kinds_if_no_relics_ = false;

  std::map<Partition, Group> groups_;  // A dimension that is not in `by_` is left empty.
  bool has_relics_ = false;
  size_t bytes_ = 0;
  size_t unpacked_bytes_ = 0;

  // Where the pages have got to: in the first group that is left, and its first kind.
  std::optional<Dimensions> shown_;
  std::optional<v1::StatsGroup> group_name_;
  std::optional<SourceSums::Name> last_source_;
  MatchTotals all_;
};

}  // namespace scoresheet
