#include "services/telemetry/summaries/grouping.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"
#include "services/telemetry/summaries/selection.h"

namespace scoresheet {
namespace {

bool Differ(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() && a != b;
}

bool EndsBefore(const v1::ComparedSide& a, const v1::ComparedSide& b) {
  return !a.last_day().empty() && a.last_day() < b.first_day();
}

// The differences' intervals take the two sides as independent.
absl::Status CheckSides(const std::vector<v1::ComparedSide>& sides) {
  if (sides.empty()) return absl::OkStatus();
  if (sides.size() != 2) return Invalid("compare: expected two sides, found {}", sides.size());
  for (const v1::ComparedSide& side : sides) {
    RETURN_IF_ERROR(CheckDays("compare", side.first_day(), side.last_day()));
    if (!side.profile_id().empty()) RETURN_IF_ERROR(CheckProfileId("compare", side.profile_id()));
  }
  const v1::ComparedSide& a = sides[0];
  const v1::ComparedSide& b = sides[1];
  if (Differ(a.profile_id(), b.profile_id()) || Differ(a.version(), b.version()) ||
      EndsBefore(a, b) || EndsBefore(b, a)) {
    return absl::OkStatus();
  }
  return Invalid(
      "compare: a match could be on both sides; give two profiles, two versions, or two spans of "
      "days that do not overlap");
}

bool Takes(const v1::ComparedSide& side, const Partition& partition) {
  return !Differ(side.profile_id(), partition.profile_id) &&
         !Differ(side.version(), partition.version) && partition.day >= side.first_day() &&
         (side.last_day().empty() || partition.day <= side.last_day());
}

}  // namespace

bool GroupKey::operator<(const GroupKey& other) const {
  if (partition != other.partition) return partition < other.partition;
  return std::ranges::lexicographical_compare(segment, other.segment, ValueBefore);
}

absl::StatusOr<Grouping> Grouping::Read(const v1::QueryStatsRequest& request) {
  Grouping grouping;
  for (const int dimension : request.by()) {
    if (dimension == v1::DIMENSION_UNSPECIFIED || !v1::Dimension_IsValid(dimension)) {
      return Invalid("by: {} is not a dimension", dimension);
    }
    grouping.asked_.insert(dimension);
  }
  RETURN_IF_ERROR(CheckLimit("segment_by", request.segment_by_size(), kFieldsPerQuery, "fields"));
  for (const std::string& field : request.segment_by()) {
    ASSIGN_OR_RETURN(grouping.fields_.emplace_back(), FieldName::Parse("segment_by", field));
  }
  grouping.sides_.assign(request.compare().begin(), request.compare().end());
  RETURN_IF_ERROR(CheckSides(grouping.sides_));

  grouping.by_ = grouping.asked_;
  if (request.split()) grouping.by_.insert(v1::DIMENSION_BOTS);
  // A patch changes one of these, so parting by them would leave each side nothing to face.
  if (request.split() && !grouping.compares()) {
    grouping.by_.insert({v1::DIMENSION_VERSION, v1::DIMENSION_PROFILE});
  }
  return grouping;
}

GroupKey Grouping::KeyOf(const Partition& partition, Segment segment) const {
  Partition key;
  if (by(v1::DIMENSION_DAY)) key.day = partition.day;
  if (by(v1::DIMENSION_ORIGIN) || (by(v1::DIMENSION_BOTS) && partition.bots())) {
    key.origin = partition.origin;
  }
  if (by(v1::DIMENSION_VERSION)) key.version = partition.version;
  if (by(v1::DIMENSION_PROFILE)) key.profile_id = partition.profile_id;
  return {std::move(key), std::move(segment)};
}

std::optional<Side> Grouping::SideOf(const Partition& partition) const {
  if (!compares() || Takes(sides_[1], partition)) return Side::kAfter;
  if (Takes(sides_[0], partition)) return Side::kBefore;
  return std::nullopt;
}

v1::StatsGroup Grouping::NameOf(const GroupKey& key, const Dimensions& shown) const {
  const Partition& partition = key.partition;
  v1::StatsGroup name;
  if (shown.contains(v1::DIMENSION_DAY)) name.set_day(partition.day);
  if (shown.contains(v1::DIMENSION_ORIGIN)) name.set_origin(partition.origin);
  if (shown.contains(v1::DIMENSION_VERSION)) name.set_version(partition.version);
  if (shown.contains(v1::DIMENSION_PROFILE)) name.set_profile_id(partition.profile_id);
  if (shown.contains(v1::DIMENSION_BOTS)) name.set_bots(partition.bots());
  for (size_t i = 0; i < fields_.size(); ++i) {
    (*name.mutable_segment())[fields_[i].text()] = key.segment[i];
  }
  return name;
}

}  // namespace scoresheet
