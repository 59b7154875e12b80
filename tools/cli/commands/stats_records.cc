#include <map>

#include "tools/cli/commands/stats_report.h"
#include "tools/cli/commands/totals.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/records.h"

namespace scoresheet::cli {
namespace {

// Calls `visit` with each source and the totals of its group.
void ForEachSource(const v1::QueryStatsResponse& answer, const auto& visit) {
  std::map<std::string, v1::GroupStats> totals;
  for (const v1::GroupStats& group : answer.groups()) {
    totals[group.group().SerializeAsString()] = group;
  }
  for (const v1::SourceStats& source : answer.sources()) {
    visit(source, totals[source.group().SerializeAsString()]);
  }
}

void AddRateColumns(const std::string& name, const v1::Rate& rate, Record& record) {
  const bool known = rate.sample() > 0;
  record.insert(record.end(), {{name + "_count", rate.count()},
                               {name + "_sample", rate.sample()},
                               {name + "_rate", CellIf(known, rate.rate())},
                               {name + "_low", CellIf(known, rate.low())},
                               {name + "_high", CellIf(known, rate.high())}});
}

void AddGapColumns(const std::string& name, bool known, const v1::RateDifference& gap,
                   Record& record) {
  record.insert(record.end(), {{name, CellIf(known, gap.difference())},
                               {name + "_low", CellIf(known, gap.low())},
                               {name + "_high", CellIf(known, gap.high())}});
}

Record SourceRecord(const v1::SourceStats& source, const v1::GroupStats& totals, bool caught_up) {
  const v1::StatsGroup& group = source.group();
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
                               {"matches_pruned", totals.matches_pruned()}});
  return record;
}

}  // namespace

void PrintStatsJson(const v1::QueryStatsResponse& answer) {
  ForEachSource(answer, [&](const v1::SourceStats& source, const v1::GroupStats& totals) {
    JsonLine()
        .AddFields(source.group())
        .AddFields(source, {"group"})
        .AddFields(totals, {"group", "matches_reported", "wins", "kinds"})
        .Add("progress", answer.progress())
        .Print();
  });
}

void ExportStats(const v1::QueryStatsResponse& answer, std::string_view format,
                 std::optional<RecordWriter>& writer) {
  if (!writer) writer.emplace(format, SourceRecord({}, {}, false));
  ForEachSource(answer, [&](const v1::SourceStats& source, const v1::GroupStats& totals) {
    writer->Add(SourceRecord(source, totals, answer.progress().caught_up()));
  });
}

}  // namespace scoresheet::cli
