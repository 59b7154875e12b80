#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "tools/cli/commands/stats_report.h"
#include "tools/cli/commands/totals.h"
#include "tools/cli/table_output.h"
#include "tools/terminal/json_line.h"

namespace scoresheet::cli {
namespace {

// So that a segment's or a side's win rate is given even if the game has no sources.
bool ShowsBareGroups(const v1::QueryStatsRequest& request) {
  return !request.pairs() && request.scope().source().empty() &&
         (!request.segment_by().empty() || !request.compare().empty() ||
          request.scope().metric() != v1::METRIC_WIN);
}

void AddRateColumns(const std::string& name, const v1::Rate& rate, Record& record) {
  const bool known = rate.sample() > 0;
  record.insert(record.end(), {{name + "_count", rate.count()},
                               {name + "_sample", rate.sample()},
                               {name + "_rate", CellIf(known, rate.rate())},
                               {name + "_low", CellIf(known && rate.has_low(), rate.low())},
                               {name + "_high", CellIf(known && rate.has_high(), rate.high())}});
}

void AddGapColumns(const std::string& name, bool known, const v1::RateDifference& gap,
                   Record& record) {
  record.insert(record.end(), {{name, CellIf(known, gap.difference())},
                               {name + "_low", CellIf(gap.has_low(), gap.low())},
                               {name + "_high", CellIf(gap.has_high(), gap.high())}});
}

Cell SegmentCell(const v1::StatsGroup& group) {
  const std::map<std::string, std::string> sorted(group.segment().begin(), group.segment().end());
  JsonLine object;
  for (const auto& [field, value] : sorted) object.Add(field, value);
  return CellIf(!sorted.empty(), object.Text());
}

Record RecordOf(const v1::SourceStats& source, const v1::StatsGroup& group,
                const v1::GroupStats& totals, bool caught_up) {
  const bool fired = source.triggers() > 0;
  const auto exact = [&source](const char* name, int64_t held) {
    return Cell::Number(ExactTotal(source, name, held));
  };
  Record record = {{"source", source.source()},
                   {"kind", source.kind()},
                   {"stacks", CellIf(source.has_stacks(), source.stacks())},
                   {"day", CellIf(group.has_day(), group.day())},
                   {"origin", CellIf(group.has_origin(), v1::Origin_Name(group.origin()))},
                   {"version", CellIf(group.has_version(), group.version())},
                   {"profile_id", CellIf(group.has_profile_id(), group.profile_id())},
                   {"matches", totals.matches()},
                   {"matches_held", source.matches_held()},
                   {"matches_triggered", source.matches_triggered()},
                   {"triggers", source.triggers()},
                   {"total_value", exact("total_value", source.total_value())},
                   {"p50", CellIf(fired, exact("p50", source.p50()))},
                   {"p90", CellIf(fired, exact("p90", source.p90()))},
                   {"p99", CellIf(fired, exact("p99", source.p99()))}};
  AddRateColumns("pick", source.pick_rate(), record);
  AddRateColumns("held_win", source.held(), record);
  AddRateColumns("picked_win", source.picked(), record);
  AddRateColumns("passed_win", source.passed(), record);
  AddGapColumns("pick_advantage", source.has_pick_advantage(), source.pick_advantage(), record);
  AddRateColumns("started_with_win", source.started_with(), record);
  AddRateColumns("started_without_win", source.started_without(), record);
  AddGapColumns("start_advantage", source.has_start_advantage(), source.start_advantage(), record);
  record.insert(record.end(), {{"reported", source.reported()},
                               {"caught_up", caught_up},
                               {"bots", CellIf(group.has_bots(), group.bots())},
                               {"matches_open", totals.matches_open()},
                               {"matches_unplayed", totals.matches_unplayed()},
                               {"matches_pruned", totals.matches_pruned()},
                               {"segment", SegmentCell(group)}});
  AddRateColumns("wins", totals.wins(), record);
  AddRateColumns("trigger", source.trigger_rate(), record);
  return record;
}

Record RecordOf(const v1::PairStats& pair, const v1::StatsGroup& group,
                const v1::GroupStats& totals, bool caught_up) {
  const auto real = [](bool known, double value) {
    return CellIf(known, Cell::Real(fmt::to_string(value)));
  };
  Record record = {{"first", pair.sources().empty() ? "" : pair.sources(0)},
                   {"second", pair.sources().empty() ? "" : pair.sources(1)},
                   {"day", CellIf(group.has_day(), group.day())},
                   {"origin", CellIf(group.has_origin(), v1::Origin_Name(group.origin()))},
                   {"version", CellIf(group.has_version(), group.version())},
                   {"profile_id", CellIf(group.has_profile_id(), group.profile_id())},
                   {"bots", CellIf(group.has_bots(), group.bots())},
                   {"segment", SegmentCell(group)},
                   {"matches", totals.matches()},
                   {"caught_up", caught_up}};
  AddRateColumns("together", pair.together(), record);
  AddRateColumns("first_alone", pair.first_alone(), record);
  AddRateColumns("second_alone", pair.second_alone(), record);
  AddRateColumns("neither", pair.neither(), record);
  AddGapColumns("synergy", pair.has_synergy(), pair.synergy(), record);
  record.insert(record.end(), {{"p_value", real(pair.has_p_value(), pair.p_value())},
                               {"q_value", real(pair.has_q_value(), pair.q_value())},
                               {"significant", pair.significant()}});
  return record;
}

// A column for every difference that such figures can have.
template <typename Stats>
void AddDifferenceColumns(const Stats& stats, Record& record) {
  for (int i = 0; i < Stats::descriptor()->field_count(); ++i) {
    const auto* field = Stats::descriptor()->field(i);
    const auto* type = field->message_type();
    if (type != v1::Rate::descriptor() && type != v1::RateDifference::descriptor()) continue;
    const auto found = stats.differences().find(field->name());
    const bool known = found != stats.differences().end();
    AddGapColumns(field->name() + "_difference", known,
                  known ? found->second : v1::RateDifference(), record);
  }
}

// One row, or in a comparison one for each side. The second has the differences.
template <typename Stats>
std::vector<Record> RecordsOf(const Stats& stats, const v1::GroupStats& totals, bool compares,
                              bool caught_up) {
  if (!compares) return {RecordOf(stats, totals.group(), totals, caught_up)};
  const auto side = [&](const char* name, const Stats& own, const v1::GroupStats& own_totals) {
    Record record = RecordOf(own, totals.group(), own_totals, caught_up);
    record.push_back({"side", name});
    AddDifferenceColumns(own_totals, record);
    AddDifferenceColumns(own, record);
    return record;
  };
  return {side("before", stats.before(), totals.before()), side("after", stats, totals)};
}

// `stats` is null for a group that has none.
template <typename Stats>
void AddSide(const Stats* stats, const v1::GroupStats& totals, JsonLine& line) {
  if (stats != nullptr) line.AddFields(*stats, {"group", "before", "differences"});
  line.AddFields(totals, {"group", "matches_reported", "kinds", "before", "differences"});
}

void AddName(const v1::SourceStats& source, JsonLine& line) {
  line.Add("source", source.source()).Add("kind", source.kind());
  if (source.has_stacks()) line.Add("stacks", source.stacks());
}

void AddName(const v1::PairStats& pair, JsonLine& line) {
  line.AddJson("sources", JsonLine::Array(pair.sources(), JsonLine::String));
}

template <typename Stats>
void AddComparison(const Stats* stats, const v1::GroupStats& totals, JsonLine& line) {
  std::map<std::string, v1::RateDifference> changes(totals.differences().begin(),
                                                    totals.differences().end());
  if (stats != nullptr) {
    AddName(*stats, line);
    changes.insert(stats->differences().begin(), stats->differences().end());
  }
  JsonLine before;
  JsonLine after;
  JsonLine differences;
  AddSide(stats != nullptr ? &stats->before() : nullptr, totals.before(), before);
  AddSide(stats, totals, after);
  for (const auto& [name, change] : changes) differences.Add(name, change);
  line.AddJson("before", before.Text())
      .AddJson("after", after.Text())
      .AddJson("differences", differences.Text());
}

}  // namespace

void PrintStatsJson(const v1::QueryStatsRequest& request, const v1::QueryStatsResponse& answer) {
  for (const GroupFigures& group : ByGroup(answer)) {
    const auto print = [&](const auto* stats) {
      JsonLine line;
      line.AddFields(group.totals->group());
      if (request.compare().empty()) {
        AddSide(stats, *group.totals, line);
      } else {
        AddComparison(stats, *group.totals, line);
      }
      line.Add("metric", v1::Metric_Name(request.scope().metric()))
          .Add("progress", answer.progress())
          .Print();
    };
    for (const v1::SourceStats* source : group.sources) print(source);
    for (const v1::PairStats* pair : group.pairs) print(pair);
    if (group.sources.empty() && ShowsBareGroups(request))
      print(static_cast<const v1::SourceStats*>(nullptr));
  }
}

void ExportStats(const v1::QueryStatsRequest& request, const v1::QueryStatsResponse& answer,
                 TableOutput& output) {
  const auto records = [&](const auto& stats, const v1::GroupStats& totals) {
    return RecordsOf(stats, totals, !request.compare().empty(), answer.progress().caught_up());
  };
  output.Start(request.pairs() ? records(v1::PairStats(), {})[0]
                               : records(v1::SourceStats(), {})[0]);
  for (const GroupFigures& group : ByGroup(answer)) {
    const auto add = [&](const auto& stats) {
      for (const Record& record : records(stats, *group.totals)) output.Add(record);
    };
    for (const v1::SourceStats* source : group.sources) add(*source);
    for (const v1::PairStats* pair : group.pairs) add(*pair);
    if (group.sources.empty() && ShowsBareGroups(request)) add(v1::SourceStats());
  }
}

}  // namespace scoresheet::cli
