#include "tools/cli/commands/simulate_compare.h"

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "engine/script/script.h"
#include "tools/cli/files.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

absl::StatusOr<std::shared_ptr<const Ruleset>> ReadOtherRules(const Ruleset& present,
                                                              const std::string& path) {
  ASSIGN_OR_RETURN(std::string source, ReadScriptSource(path));
  ASSIGN_OR_RETURN(const uint32_t sandbox, NewestSandbox(LanguageOfFile(path)));
  auto rules = LoadScript(std::move(source), sandbox);
  RETURN_IF_ERROR(Within(path, rules.status()));
  if (present.info().sandbox == 0 || (*rules)->info().name != present.info().name) {
    return Invalid("{}: it is not a version of {}", path, Quote(present.info().name));
  }
  return rules;
}

absl::StatusOr<v1::Payload> ReadPatchedProfile(const TrialArm& arm, const std::string& path) {
  ASSIGN_OR_RETURN(const v1::Payload file, ReadPayloadFile(path));
  ASSIGN_OR_RETURN(const MessagePtr profile,
                   WholeProfile(*arm.ruleset, arm.simulation.spec.profile()));
  const auto patch = ReadPayload(file, *profile, "profile", limits::kProfileBytes);
  RETURN_IF_ERROR(Within(path, patch.status()));
  Overlay(**patch, *profile);
  return ToPayload(*profile);
}

double PerPair(uint64_t count, uint64_t pairs) {
  return static_cast<double>(count) / static_cast<double>(pairs);
}

void PrintTrialLines(const TrialResult& result) {
  const auto number = [](double value) { return fmt::format("{}", value); };
  for (size_t seat = 0; seat < result.seats.size(); ++seat) {
    const PairedWins& wins = result.seats[seat];
    const PairedDifference difference = DifferenceIn(wins);
    JsonLine()
        .Add("seat", seat)
        .Add("matches", wins.pairs())
        .Add("wins_without", wins.wins_without())
        .Add("wins_with", wins.wins_with())
        .Add("only_without", wins.only_without)
        .Add("only_with", wins.only_with)
        .AddJson("difference", number(difference.estimate))
        .AddJson("low", number(difference.low))
        .AddJson("high", number(difference.high))
        .Add("open_without", result.without.open)
        .Add("open_with", result.with.open)
        .Add("left_out", result.left_out)
        .Print();
  }
}

void PrintTrialTable(const TrialResult& result) {
  const uint64_t pairs = result.seats.front().pairs();
  const auto rate = [&](uint64_t wins) {
    return fmt::format("{:.1f}%", 100 * PerPair(wins, pairs));
  };
  Say("Bots played {} without the patch and with it. Nothing was stored.",
      Count(pairs + result.left_out, "seed"));
  TextTable table{">SEAT", ">WINS WITHOUT", ">WINS WITH", ">POINTS", ">95% INTERVAL", "VERDICT"};
  for (size_t seat = 0; seat < result.seats.size(); ++seat) {
    const PairedWins& wins = result.seats[seat];
    const auto [estimate, low, high] = DifferenceIn(wins);
    table.Add({std::to_string(seat), rate(wins.wins_without()), rate(wins.wins_with()),
               fmt::format("{:+.1f}", 100 * estimate),
               fmt::format("{:+.1f} to {:+.1f}", 100 * low, 100 * high),
               low > 0    ? "wins more"
               : high < 0 ? "wins less"
                          : "no clear change"});
  }
  Write("\n" + table.Take() + "\n");
  Say("A match took {:.1f} turns on average without it, and {:.1f} with it.",
      PerPair(result.without.turns, pairs), PerPair(result.with.turns, pairs));
  if (result.left_out > 0) {
    Say("Left out: {}, because {} without it and {} with it did not end.",
        Count(result.left_out, "seed"), Count(result.without.open, "match", "matches"),
        Grouped(result.with.open));
  }
}

}  // namespace

absl::Status CompareWithPatch(const TrialArm& without, const std::string& patch_path, bool json) {
  TrialArm with = without;
  std::shared_ptr<const Ruleset> script;
  if (LanguageOfFile(patch_path) != v1::LANGUAGE_UNSPECIFIED) {
    ASSIGN_OR_RETURN(script, ReadOtherRules(*without.ruleset, patch_path));
    with.ruleset = script.get();
  } else {
    ASSIGN_OR_RETURN(*with.simulation.spec.mutable_profile(),
                     ReadPatchedProfile(without, patch_path));
  }

  const uint32_t pairs = without.simulation.matches;
  ASSIGN_OR_RETURN(const TrialResult result, RunTrial(without, with, [&](uint32_t done) {
                     ShowProgress(Count(done, "seed"), PerPair(done, pairs));
                   }));
  if (result.left_out == pairs) {
    return Invalid(
        "no seed ended both with the patch and without, so there are no win rates to compare: {}",
        result.acted ? "try a higher --max-turns" : "bots need the game's `legal_actions`");
  }
  if (json) {
    PrintTrialLines(result);
  } else {
    PrintTrialTable(result);
  }
  return absl::OkStatus();
}

}  // namespace scoresheet::cli
