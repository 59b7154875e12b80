#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/summaries/match_fields.h"
#include "services/telemetry/summaries/partition.h"

namespace scoresheet {

// Both fail unless the text is spelled as a partition's; a day may be empty. `field` is for the
// error.
absl::Status CheckDays(std::string_view field, const std::string& first, const std::string& last);
absl::Status CheckProfileId(std::string_view field, const std::string& id);

// A request's filter and scope, checked and with their defaults filled in.
class Selection {
 public:
  static absl::StatusOr<Selection> Read(const MatchRepository& repository,
                                        const v1::MatchFilter& filter, const v1::StatsScope& scope);

  const v1::MatchFilter& filter() const { return filter_; }
  const v1::StatsScope& scope() const { return scope_; }  // It has a kind, a metric and both days.
  const std::vector<FieldName>& tested_fields() const { return tested_; }  // Of `scope().where()`.

  // Whether it asks for something that summaries are not kept by.
  bool NeedsScan() const;

  bool Includes(const Partition& partition) const;
  bool Includes(std::string_view source, uint32_t stacks) const;

  // The seats of the match that count: those that are the filter's player's, if it has one, and
  // that pass the conditions. None if the match is not selected.
  absl::StatusOr<SeatSet> SeatsOf(const MatchRepository& repository,
                                  const MatchRecord& match) const;

  // The seats that pass the conditions.
  absl::StatusOr<SeatSet> SeatsWhere(const MatchRepository& repository, const MatchRecord& match,
                                     SetupUse setup) const;

  // By seat. It is empty for wins, and unset if the outcome lacks the metric.
  std::optional<std::vector<Decimal>> MetricOf(const MatchRecord& match) const;

 private:
  v1::MatchFilter filter_;
  v1::StatsScope scope_;
  std::vector<FieldName> tested_;
};

}  // namespace scoresheet
