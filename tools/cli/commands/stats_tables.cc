#include <fmt/format.h>

#include <map>

#include "tools/cli/commands/prose.h"
#include "tools/cli/commands/stats_report.h"
#include "tools/cli/commands/totals.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

using SourceList = std::vector<const v1::SourceStats*>;

std::string ShareText(const v1::Rate& rate) {
  if (rate.sample() == 0) return "-";
  return fmt::format("{:.1f}% of {}", 100 * rate.rate(), Grouped(rate.sample()));
}

std::string ShareAndInterval(const v1::Rate& rate) {
  if (rate.sample() == 0) return "-";
  return fmt::format("{} ({:.1f} to {:.1f})", ShareText(rate), 100 * rate.low(), 100 * rate.high());
}

std::string AdvantageText(bool known, const v1::RateDifference& gap) {
  if (!known) return "-";
  return fmt::format("{:+.1f} ({:+.1f} to {:+.1f})", 100 * gap.difference(), 100 * gap.low(),
                     100 * gap.high());
}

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

void PrintGroupHeading(const v1::GroupStats& totals) {
  const std::string name = GroupName(totals);
  Say("{}{}{}. Seats that won: {}.", name, name.empty() ? "" : ": ",
      Count(totals.matches(), "match", "matches"), ShareAndInterval(totals.wins()));
  if (totals.matches_open() + totals.matches_unplayed() > 0) {
    Say("Left out: {}.", LeftOutText(totals.matches_open(), totals.matches_unplayed()));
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

void PrintWinTables(const SourceList& sources) {
  TextTable offers{"SOURCE", ">PICK RATE", ">WON IF PICKED", ">WON IF PASSED", ">ADVANTAGE (95%)"};
  TextTable starts{"SOURCE", ">WON WITH", ">WON WITHOUT", ">ADVANTAGE (95%)"};
  for (const v1::SourceStats* source : sources) {
    if (source->pick_rate().sample() > 0) {
      offers.Add({SourceLabel(*source), fmt::format("{:.1f}%", 100 * source->pick_rate().rate()),
                  ShareText(source->picked()), ShareText(source->passed()),
                  AdvantageText(source->has_pick_advantage(), source->pick_advantage())});
    }
    if (source->started_with().sample() > 0) {
      starts.Add({SourceLabel(*source), ShareText(source->started_with()),
                  ShareText(source->started_without()),
                  AdvantageText(source->has_start_advantage(), source->start_advantage())});
    }
  }
  PrintTitled("Offers. The advantage is in points of win rate, compared at the same stage", offers);
  PrintTitled("Held from the start", starts);
}

void PrintStageTable(const SourceList& sources) {
  TextTable table{"SOURCE", ">STAGE", ">WON IF PICKED (95%)", ">WON IF PASSED (95%)"};
  for (const v1::SourceStats* source : sources) {
    for (const v1::StageStats& stage : source->stages()) {
      table.Add({SourceLabel(*source), std::to_string(stage.stage()),
                 ShareAndInterval(stage.picked()), ShareAndInterval(stage.passed())});
    }
  }
  PrintTitled("Offers, stage by stage", table);
}

}  // namespace

std::string LeftOutText(uint64_t open, uint64_t unplayed) {
  std::vector<std::string> parts;
  if (open > 0) parts.push_back(Count(open, "match", "matches") + " still open");
  if (unplayed > 0)
    parts.push_back(Count(unplayed, "match", "matches") + " that ended with no action");
  return fmt::to_string(fmt::join(parts, ", and "));
}

void PrintStatsTables(const v1::QueryStatsResponse& answer, bool stages) {
  if (answer.groups().empty()) return Say("No finished match passes the filter.");
  std::map<std::string, SourceList> by_group;
  for (const v1::SourceStats& source : answer.sources()) {
    by_group[source.group().SerializeAsString()].push_back(&source);
  }
  for (const v1::GroupStats& totals : answer.groups()) {
    if (&totals != &answer.groups(0)) Write("\n");
    const SourceList& sources = by_group[totals.group().SerializeAsString()];
    PrintGroupHeading(totals);
    if (sources.empty()) {
      Say("No source passes the filter. Kinds of effect here: {}.",
          totals.kinds().empty() ? "none" : fmt::to_string(fmt::join(totals.kinds(), ", ")));
    }
    PrintTriggerTable(sources);
    PrintWinTables(sources);
    if (stages) PrintStageTable(sources);
  }
}

}  // namespace scoresheet::cli
