#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/cli/commands/prose.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/stats_report.h"
#include "tools/cli/commands/stats_units.h"
#include "tools/cli/commands/totals.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

using SourceList = std::vector<const v1::SourceStats*>;

using PairList = std::vector<const v1::PairStats*>;

std::string SourceLabel(const v1::SourceStats& source) {
  const std::string stacks = source.has_stacks() ? fmt::format(" x{}", source.stacks()) : "";
  const bool relic = source.kind() == "relic_effect";
  return source.source() + stacks + (relic ? "" : fmt::format(" ({})", source.kind()));
}

std::string GroupName(const v1::GroupStats& totals) {
  const v1::StatsGroup& group = totals.group();
  std::vector<std::string> parts;
  if (group.has_day()) parts.push_back(group.day());
  if (group.has_origin()) parts.push_back(EnumWord(v1::Origin_Name(group.origin())));
  if (group.has_bots()) parts.emplace_back(group.bots() ? "played by bots" : "played by people");
  if (group.has_version()) parts.push_back("version " + group.version());
  if (group.has_profile_id()) {
    parts.push_back(fmt::format("profile {}{}", group.profile_id(),
                                totals.default_profile() ? " (the default)" : ""));
  }
  for (const auto& [field, value] :
       std::map<std::string, std::string>(group.segment().begin(), group.segment().end())) {
    parts.push_back(fmt::format("{}={}", field, value.empty() ? kAbsentValue : value));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string BlendText(const v1::GroupStats& totals) {
  std::vector<std::string_view> parts;
  for (const int dimension : totals.blended()) {
    if (dimension == v1::DIMENSION_VERSION) parts.emplace_back("several versions");
    if (dimension == v1::DIMENSION_PROFILE) parts.emplace_back("several profiles");
    if (dimension == v1::DIMENSION_BOTS) parts.emplace_back("bots with people");
  }
  return fmt::to_string(fmt::join(parts, ", and "));
}

void PrintTotals(const std::string& name, const v1::GroupStats& totals, const Units& units) {
  Say("{}{}{}. {}: {}.", name, name.empty() ? "" : ": ",
      Count(totals.matches(), "match", "matches"), units.Overall(),
      units.WithInterval(totals.wins()));
  const std::string left_out = LeftOut::Of(totals).Text(units.metric());
  if (!left_out.empty()) Say("Left out: {}.", left_out);
  if (totals.matches_unpaired() > 0) {
    Say("The pairs leave out {} that release 0.1.0 pruned, or in which too many sources were held.",
        Count(totals.matches_unpaired(), "match", "matches"));
  }
  if (!totals.blended().empty()) Say("These figures blend {}.", BlendText(totals));
  if (totals.matches_pruned() > 0) {
    Say("The figures include {}, which `facts` cannot list.",
        Count(totals.matches_pruned(), "pruned match", "pruned matches"));
  }
  if (totals.matches_legacy() > 0) {
    Say("Release 0.1.0 counted {} of those, with any that had no action. For stored matches only, "
        "add --since 1970-01-01.",
        Grouped(totals.matches_legacy()));
  }
  if (totals.matches_reported() > 0) {
    Say("In {}, the effects are as clients reported them: no rules derived them.",
        Count(totals.matches_reported(), "match", "matches"));
  }
}

void PrintTitled(std::string_view title, TextTable& table) {
  const std::string rows = table.Take();
  if (!rows.empty()) Write(fmt::format("\n{}\n{}", title, rows));
}

void PrintTriggerTable(const SourceList& sources) {
  TextTable table{"SOURCE", ">HELD IN", ">FIRED IN", ">TRIGGERS", ">TOTAL", ">P50", ">P90", ">P99"};
  for (const v1::SourceStats* source : sources) {
    const auto value = [source](const char* name, int64_t held) {
      return source->triggers() > 0 ? GroupedDigits(ExactTotal(*source, name, held)) : "-";
    };
    table.Add({SourceLabel(*source), Grouped(source->matches_held()),
               Grouped(source->matches_triggered()), Grouped(source->triggers()),
               value("total_value", source->total_value()), value("p50", source->p50()),
               value("p90", source->p90()), value("p99", source->p99())});
  }
  PrintTitled("Matches, triggers and their values", table);
}

void PrintWinTables(const SourceList& sources, const Units& units) {
  TextTable offers{"SOURCE", ">PICK RATE", units.Heading("IF PICKED"), units.Heading("IF PASSED"),
                   ">ADVANTAGE (95%)"};
  TextTable starts{"SOURCE", units.Heading("WITH"), units.Heading("WITHOUT"), ">ADVANTAGE (95%)"};
  for (const v1::SourceStats* source : sources) {
    if (source->pick_rate().sample() > 0) {
      offers.Add({SourceLabel(*source), fmt::format("{:.1f}%", 100 * source->pick_rate().rate()),
                  units.Text(source->picked()), units.Text(source->passed()),
                  units.Text(source->has_pick_advantage(), source->pick_advantage())});
    }
    if (source->started_with().sample() > 0) {
      starts.Add({SourceLabel(*source), units.Text(source->started_with()),
                  units.Text(source->started_without()),
                  units.Text(source->has_start_advantage(), source->start_advantage())});
    }
  }
  PrintTitled(fmt::format("Offers. The advantage is in {}, compared at the same stage",
                          units.OfDifferences()),
              offers);
  PrintTitled("Held from the start", starts);
}

void PrintStageTable(const SourceList& sources, const Units& units) {
  TextTable table{"SOURCE", ">STAGE", units.Heading("IF PICKED (95%)"),
                  units.Heading("IF PASSED (95%)")};
  for (const v1::SourceStats* source : sources) {
    for (const v1::StageStats& stage : source->stages()) {
      table.Add({SourceLabel(*source), std::to_string(stage.stage()),
                 units.WithInterval(stage.picked()), units.WithInterval(stage.passed())});
    }
  }
  PrintTitled("Offers, stage by stage", table);
}

void PrintSegmentTable(const std::vector<GroupFigures>& groups, const Units& units) {
  TextTable table{"SEGMENT", ">MATCHES", units.Heading("(95%)")};
  for (const GroupFigures& group : groups) {
    table.Add({GroupName(*group.totals), Grouped(group.totals->matches()),
               units.WithInterval(group.totals->wins())});
  }
  Write(table.Take() + "\n");
}

std::string PairLabel(const v1::PairStats& pair) {
  return pair.sources(0) + " + " + pair.sources(1);
}

// Every finding, and the likeliest of the rest.
PairList Foremost(PairList pairs) {
  constexpr size_t kPairsShown = 10;
  const auto found = [](const v1::PairStats* pair) {
    return pair->significant() || pair->before().significant();
  };
  const auto findings = static_cast<size_t>(std::ranges::count_if(pairs, found));
  pairs.resize(std::min(pairs.size(), std::max(findings, kPairsShown)));
  return pairs;
}

void PrintPairTable(const PairList& pairs, const Units& units) {
  TextTable table{"PAIR",     units.Heading("WITH BOTH"), ">FIRST ALONE", ">SECOND ALONE",
                  ">NEITHER", ">SYNERGY (95%)",           "VERDICT"};
  for (const v1::PairStats* pair : Foremost(pairs)) {
    const bool better = (pair->synergy().difference() > 0) != (units.metric() == v1::METRIC_RANK);
    std::string verdict = pair->has_p_value() ? "may be chance" : "too few to test";
    if (pair->significant()) verdict = better ? "stronger together" : "weaker together";
    table.Add({PairLabel(*pair), units.Text(pair->together()), units.Text(pair->first_alone()),
               units.Text(pair->second_alone()), units.Text(pair->neither()),
               units.Text(pair->has_synergy(), pair->synergy()), verdict});
  }
  PrintTitled(fmt::format("Pairs. The synergy is what both add beyond what each adds alone, in {}",
                          units.OfDifferences()),
              table);
  Write("\n");
  Say("{} tested, and {} at a false discovery rate of 5%.",
      Count(std::ranges::count_if(pairs, &v1::PairStats::has_p_value), "pair"),
      Count(std::ranges::count_if(pairs, &v1::PairStats::significant), "finding"));
}

std::string ChangeText(const auto& stats, const std::string& figure, const Units& units) {
  const auto change = stats.differences().find(figure);
  return change == stats.differences().end() ? "-" : units.Text(true, change->second);
}

void PrintComparison(const GroupFigures& group, const Units& units) {
  const v1::GroupStats& totals = *group.totals;
  if (const std::string name = GroupName(totals); !name.empty()) Say("{}", name);
  PrintTotals("Before", totals.before(), units);
  PrintTotals("After", totals, units);
  Say("Change, in {}: {}.", units.OfDifferences(), ChangeText(totals, "wins", units));

  TextTable table{"SOURCE", "FIGURE", ">BEFORE", ">AFTER", ">CHANGE (95%)"};
  for (const v1::SourceStats* after : group.sources) {
    const v1::SourceStats& before = after->before();
    const auto add = [&](const char* figure, const Units& own, std::string was, std::string is) {
      if (was == "-" && is == "-") return;
      table.Add({SourceLabel(*after), figure, std::move(was), std::move(is),
                 ChangeText(*after, figure, own)});
    };
    const Units share;
    if (before.triggers() + after->triggers() > 0) {
      add("trigger_rate", share, share.Text(before.trigger_rate()),
          share.Text(after->trigger_rate()));
    }
    add("pick_rate", share, share.Text(before.pick_rate()), share.Text(after->pick_rate()));
    add("pick_advantage", units, units.Text(before.has_pick_advantage(), before.pick_advantage()),
        units.Text(after->has_pick_advantage(), after->pick_advantage()));
    add("start_advantage", units,
        units.Text(before.has_start_advantage(), before.start_advantage()),
        units.Text(after->has_start_advantage(), after->start_advantage()));
  }
  for (const v1::PairStats* after : Foremost(group.pairs)) {
    table.Add({PairLabel(*after), "synergy",
               units.Text(after->before().has_synergy(), after->before().synergy()),
               units.Text(after->has_synergy(), after->synergy()),
               ChangeText(*after, "synergy", units)});
  }
  PrintTitled("Each interval stands alone: about one in 20 leaves out 0 by chance", table);
}

}  // namespace

std::string LeftOut::Text(v1::Metric metric) const {
  std::vector<std::string> parts;
  if (open > 0) parts.push_back(Count(open, "match", "matches") + " still open");
  if (unplayed > 0)
    parts.push_back(Count(unplayed, "match", "matches") + " that ended with no action");
  if (unmeasured > 0) {
    parts.push_back(Count(unmeasured, "match", "matches") + " that ended with no " +
                    Units(metric).noun());
  }
  return fmt::to_string(fmt::join(parts, ", and "));
}

void PrintStatsTables(const v1::QueryStatsRequest& request, const v1::QueryStatsResponse& answer) {
  if (answer.groups().empty()) return Say("No finished match passes the filter.");
  const Units units(request.scope().metric());
  const std::vector<GroupFigures> groups = ByGroup(answer);
  if (!request.segment_by().empty() && request.compare().empty()) PrintSegmentTable(groups, units);
  for (const GroupFigures& group : groups) {
    const v1::GroupStats& totals = *group.totals;
    if (&group != groups.data()) Write("\n");
    if (request.compare().empty()) {
      PrintTotals(GroupName(totals), totals, units);
    } else {
      PrintComparison(group, units);
    }
    if (request.pairs() && group.pairs.empty()) {
      Say("No seat held two sources that pass the filter.");
    } else if (!request.pairs() && group.sources.empty()) {
      Say("No source passes the filter. Kinds of effect here: {}.",
          totals.kinds().empty() ? "none" : fmt::to_string(fmt::join(totals.kinds(), ", ")));
    } else if (request.pairs() && request.compare().empty()) {
      PrintPairTable(group.pairs, units);
    } else if (request.compare().empty()) {
      PrintTriggerTable(group.sources);
      PrintWinTables(group.sources, units);
      if (!request.scope().source().empty()) PrintStageTable(group.sources, units);
    }
    if (const size_t more = group.pairs.size() - Foremost(group.pairs).size(); more > 0) {
      Say("--json has {}.", Count(more, "more pair"));
    }
  }
}

}  // namespace scoresheet::cli
