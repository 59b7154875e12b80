#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/summaries/partition.h"

namespace scoresheet {

// A request's filter and scope, checked and with their defaults filled in.
class Selection {
 public:
  static absl::StatusOr<Selection> Read(const MatchRepository& repository,
                                        const v1::MatchFilter& filter, const v1::StatsScope& scope);

  const v1::MatchFilter& filter() const { return filter_; }
  const v1::StatsScope& scope() const { return scope_; }  // It has a kind and both days.

  // Whether it asks for something that summaries are not kept by.
  bool NeedsScan() const;

  bool Includes(const Partition& partition) const;
  bool Includes(std::string_view source, uint32_t stacks) const;

  // The seats of the match that count: the filter's player's, or else all. None if the match is not
  // selected.
  absl::StatusOr<SeatSet> SeatsOf(const MatchRepository& repository,
                                  const MatchRecord& match) const;

 private:
  v1::MatchFilter filter_;
  v1::StatsScope scope_;
};

}  // namespace scoresheet
