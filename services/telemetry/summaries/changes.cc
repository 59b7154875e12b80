#include "services/telemetry/summaries/changes.h"

#include "engine/core/status.h"

namespace scoresheet::summaries {

void Changes::Add(const Contribution& contribution, Sign sign) {
  Figures& figures = figures_[{contribution.game, contribution.partition}];
  rows_ -= figures.rows();
  figures.Merge(contribution.figures, sign);
  rows_ += figures.rows();
  matches_ += static_cast<int>(sign) * contribution.figures.totals.matches;
  adds_ = adds_ || sign == Sign::kAdd;
}

absl::Status Changes::AddMarked(const std::optional<std::string>& mark, const Contribution& ended,
                                Sign sign) {
  if (!mark) return absl::OkStatus();
  if (mark == kUnreadableMark) {
    unreadable_ += static_cast<int>(sign);
  } else if (mark == kCountedMark) {
    Add(ended, sign);
  } else {
    Contribution open{.figures = {.totals = {.open = 1}}};
    if (!mark->starts_with(kOpenMark) || !Decode(mark->substr(1), open.game, open.partition)) {
      return DamagedSummaries();
    }
    Add(open, sign);
  }
  return absl::OkStatus();
}

template <typename Value>
absl::Status Changes::AddToRow(const Store& store, std::string key, const Value& change,
                               std::vector<Row>& writes) const {
  if (change == Value{}) return absl::OkStatus();
  ASSIGN_OR_RETURN(Row row, ReadRow(store, std::move(key)));
  if (!row.value && !adds_) return absl::OkStatus();  // It was damaged, and has been dropped.
  ASSIGN_OR_RETURN(Value sum, DecodeRow<Value>(row));
  sum.Merge(change);
  row.value = sum == Value{} ? std::nullopt : std::optional(Encode(sum));
  writes.push_back(std::move(row));
  return absl::OkStatus();
}

absl::Status Changes::Write(const Store& store, const Keys& keys, std::vector<Row>& writes) const {
  for (const auto& [place, change] : figures_) {
    const auto& [game, partition] = place;
    RETURN_IF_ERROR(AddToRow(store, keys.Totals(game) + Encode(partition), change.totals, writes));
    std::map<std::string, KindCount> kinds;
    for (const auto& [key, counts] : change.sources) {
      const auto& [kind, source, stacks] = key;
      const std::string prefix = keys.Sources(game, kind, stacks != kAnyStacks);
      RETURN_IF_ERROR(AddToRow(store, prefix + Encode(partition, source, stacks), counts, writes));
      if (stacks == kAnyStacks) kinds[kind].effects += counts.triggers;
    }
    for (const auto& [pair, part] : change.pairs) {
      const std::string key = keys.Pairs(game) + Encode(partition, pair.first, pair.second);
      RETURN_IF_ERROR(AddToRow(store, key, part, writes));
    }
    for (const auto& [kind, count] : kinds) {
      RETURN_IF_ERROR(AddToRow(store, keys.Kinds(game) + Encode(partition, kind), count, writes));
    }
  }
  return absl::OkStatus();
}

absl::Status Changes::Write(const Store& store, Checkpoint& checkpoint,
                            std::vector<Row>& writes) const {
  if (!figures_.empty()) ++checkpoint.revision;
  checkpoint.matches += matches_;
  checkpoint.unreadable += unreadable_;
  return Write(store, Keys(checkpoint), writes);
}

}  // namespace scoresheet::summaries
