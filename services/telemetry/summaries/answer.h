#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/telemetry/summaries/grouping.h"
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
  const Grouping& grouping() const { return grouping_; }

  bool NeedsScan() const { return selection_.NeedsScan() || !grouping_.fields().empty(); }

  // Replaces the figures with a generation's and the pruned matches'. They are consistent only if
  // its checkpoint's revision is the same afterwards.
  absl::Status ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint);

  // For a partition that is on a side. Like `ReadFrom`, it fails once the answer would take too
  // much memory.
  absl::Status Add(const Partition& partition, const Segment& segment, const Figures& figures);

  // Whether any group's matches differ in version, in profile or in whether bots played.
  bool blends() const;

  // Takes the next page out of the finished answer. The last is `done`.
  v1::QueryStatsResponse TakePage(const Registry& games);

 private:
  struct Sums {
    MatchTotals totals;
    SourceSums sources;
    PairParts pairs;
    std::set<Partition> partitions;  // Of the matches that it counts, without their days.
    int64_t pruned = 0;
  };
  struct Group {
    std::map<Side, Sums> sides;
    std::set<std::string> kinds;
    std::list<v1::PairStats> pairs;  // Presented, and not yet in a page.
  };

  StatsAnswer(Selection selection, Grouping grouping)
      : selection_(std::move(selection)), grouping_(std::move(grouping)) {}

  bool by_stacks() const;
  bool all_kinds() const { return all_kinds_ || (all_kinds_if_no_relics_ && !has_relics_); }

  Group& GroupOf(const Partition& partition, const Segment& segment = {});
  Sums& SumsOf(const Partition& partition, const Segment& segment = {});
  absl::Status AddTotals(Sums& sums, const Partition& partition, MatchTotals totals);
  absl::Status AddKind(Group& group, const std::string& kind);
  absl::Status AddSource(Sums& sums, const Figures::Key& key, const SourceFigures& figures);
  absl::Status AddPair(Sums& sums, const SourcePair& pair, const MomentTable& part);
  void Pack();
  absl::Status CheckSize() const;

  template <typename Value>
  absl::Status ScanPartitions(const Store& store, const std::string& prefix, const auto& visit,
                              auto&... rest) const;
  absl::Status ReadSums(const Store& store, const summaries::Keys& keys);
  absl::Status ReadSources(const Store& store, const summaries::Keys& keys,
                           const std::string& kind);

  void Finish();
  void PresentPairs(Group& group) const;
  v1::GroupStats Present(const Sums& sums, const Registry& games) const;
  v1::GroupStats Present(Group& group, const Registry& games) const;
  std::optional<v1::SourceStats> TakeSource(Group& group);

  Selection selection_;
  Grouping grouping_;
  bool all_kinds_ = false;
  bool all_kinds_if_no_relics_ = false;
  bool pairs_ = false;

  std::map<GroupKey, Group> groups_;
  bool has_relics_ = false;
  size_t bytes_ = 0;
  size_t unpacked_bytes_ = 0;

  // Where the pages have got to: in the first group that is left, and its first kind.
  bool finished_ = false;
  Grouping::Dimensions shown_;
  bool group_begun_ = false;
  std::optional<SourceSums::Name> last_source_;
  MatchTotals all_;
};

}  // namespace scoresheet
