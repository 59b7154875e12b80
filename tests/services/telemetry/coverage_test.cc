// How often each kind of 95% interval that we print leaves out 0, for a relic that does nothing.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "services/telemetry/contrasts.h"
#include "services/telemetry/intervals.h"
#include "services/telemetry/present_figures.h"
#include "tools/bots/trial.h"

namespace scoresheet {
namespace {

constexpr int kRelics = 2000;
constexpr int kStages = 6;

// One way in which a match can go: its figures, and how likely it is.
struct Way {
  Figures figures;
  double chance = 0;
};
using Ways = std::vector<Way>;

Way WayOf(double chance, uint32_t seats, const std::vector<Effect>& effects,
          const std::vector<Seat>& winners) {
  MatchFigures figures({.seats = seats});
  figures.Add(effects, /*actor=*/0);
  return {figures.Finish(winners), chance};
}

// Adds the two ways in which a run with these effects can end.
void AddRun(Ways& ways, double chance, const std::vector<Effect>& effects, double win_rate) {
  ways.push_back(WayOf(chance * win_rate, 1, effects, {0}));
  ways.push_back(WayOf(chance * (1 - win_rate), 1, effects, {}));
}

Effect Gain(Seat seat, int64_t stage) {
  return HoldingEffect(effect_kind::kGained, "orb", seat, stage, 1, Audience::Everyone());
}

void AddOffer(std::vector<Effect>& effects, int64_t stage, bool picked) {
  effects.push_back(HoldingEffect(effect_kind::kOffered, "orb", 0, stage, 0, Audience::Everyone()));
  if (picked) effects.push_back(Gain(0, stage));
}

WinCounts Times(WinCounts table, int64_t times) {
  for (int64_t& count : table.cells) count *= times;
  for (auto& row : table.pairs) {
    for (int64_t& count : row) count *= times;
  }
  return table;
}

// The parameter is the number of offers at each stage, of matches, or of seeds.
class UselessRelics : public testing::TestWithParam<int> {
 protected:
  // How often each of these chances comes up. The standard fixes mt19937's output, but not that of
  // its distributions.
  std::vector<int64_t> Draw(const std::vector<double>& chances) {
    std::vector<int64_t> counts(chances.size());
    for (int i = 0; i < GetParam(); ++i) {
      double left = static_cast<double>(random_()) / 0x1p32;
      size_t way = 0;
      while (way + 1 < chances.size() && (left -= chances[way]) >= 0) ++way;
      ++counts[way];
    }
    return counts;
  }

  // The tables of so many matches from each of the populations: one for each stage, or the start's.
  std::vector<WinCounts> Play(const std::vector<Ways>& populations) {
    std::map<int64_t, WinCounts> tables;
    for (const Ways& ways : populations) {
      std::vector<double> chances;
      chances.reserve(ways.size());
      for (const Way& way : ways) chances.push_back(way.chance);
      const std::vector<int64_t> counts = Draw(chances);
      for (size_t i = 0; i < ways.size(); ++i) {
        if (counts[i] > 0) AddTables(ways[i].figures, counts[i], tables);
      }
    }
    std::vector<WinCounts> strata;
    strata.reserve(tables.size());
    for (const auto& [stage, table] : tables) strata.push_back(table);
    return strata;
  }

  static void AddTables(const Figures& match, int64_t times, std::map<int64_t, WinCounts>& tables) {
    const auto found = match.sources.find(Figures::KeyView("", "orb", kAnyStacks));
    const SourceFigures orb = found == match.sources.end() ? SourceFigures() : found->second;
    for (const auto& [stage, offers] : orb.stages) tables[stage].Merge(Times(offers, times));
    if (!orb.stages.empty()) return;
    tables[0].Merge(Times(match.totals.seats, times));
    tables[0].Merge(Times(orb.started, times));
  }

  // `leaves_out_zero` tries one relic, and is empty if that gives no interval.
  static void ExpectCoverage(const std::function<std::optional<bool>()>& leaves_out_zero) {
    int missed = 0;
    for (int relics = 0; relics < kRelics;) {
      const std::optional<bool> miss = leaves_out_zero();
      if (!miss) continue;
      ++relics;
      missed += *miss ? 1 : 0;
    }
    const double percent = 100.0 * missed / kRelics;
    fmt::print("{:.1f}% leave out 0\n", percent);
    EXPECT_LE(percent, 7);
    EXPECT_GE(percent, GetParam() == 500 ? 3 : 0);
  }

  void ExpectCoverage(const std::vector<Ways>& populations) {
    ExpectCoverage([&]() -> std::optional<bool> {
      const std::optional<v1::RateDifference> gap = DifferenceOf(Play(populations));
      if (!gap) return std::nullopt;
      return gap->low() > 0 || gap->high() < 0;
    });
  }

  std::mt19937 random_{1};
};

// Later stages have higher win rates, and higher pick rates too.
TEST_P(UselessRelics, PickAdvantageWithOneOfferInARun) {
  std::vector<Ways> stages(kStages);
  for (int stage = 1; stage <= kStages; ++stage) {
    const double pick_rate = 0.15 + 0.1 * stage;
    for (const bool picked : {true, false}) {
      std::vector<Effect> effects;
      AddOffer(effects, stage, picked);
      AddRun(stages[stage - 1], picked ? pick_rate : 1 - pick_rate, effects, 0.1 + 0.12 * stage);
    }
  }
  ExpectCoverage(stages);
}

// Half of the players take it nine times in ten, and the others once in ten.
TEST_P(UselessRelics, PickAdvantageWithAnOfferAtEveryStageAndPlayersWithHabits) {
  constexpr int kOffers = 4;
  Ways ways;
  for (unsigned picks = 0; picks < 1U << kOffers; ++picks) {
    std::vector<Effect> effects;
    double if_keen = 0.5;
    double if_not = 0.5;
    for (int stage = 0; stage < kOffers; ++stage) {
      const bool picked = (picks >> stage & 1) != 0;
      AddOffer(effects, stage + 1, picked);
      if_keen *= picked ? 0.9 : 0.1;
      if_not *= picked ? 0.1 : 0.9;
    }
    AddRun(ways, if_keen + if_not, effects, 0.4);
  }
  ExpectCoverage({ways});
}

TEST_P(UselessRelics, StartAdvantageWithOneSeat) {
  Ways ways;
  AddRun(ways, 0.3, {Gain(0, 0)}, 0.4);
  AddRun(ways, 0.7, {}, 0.4);
  ExpectCoverage({ways});
}

TEST_P(UselessRelics, StartAdvantageWhenOneOfTwoOpponentsHasIt) {
  ExpectCoverage({Ways{WayOf(0.45, 2, {Gain(0, 0)}, {0}), WayOf(0.45, 2, {Gain(0, 0)}, {1}),
                       WayOf(0.1, 2, {Gain(0, 0)}, {})}});
}

TEST_P(UselessRelics, StartAdvantageWhenATeamSharesItAndItsResult) {
  const std::vector<Effect> all = {Gain(0, 0), Gain(1, 0), Gain(2, 0)};
  ExpectCoverage({Ways{WayOf(0.12, 3, all, {0, 1, 2}), WayOf(0.18, 3, all, {}),
                       WayOf(0.28, 3, {}, {0, 1, 2}), WayOf(0.42, 3, {}, {})}});
}

// The relic is worth 20 points on both sides of a comparison.
TEST_P(UselessRelics, ChangeInAnAdvantage) {
  Ways ways;
  AddRun(ways, 0.3, {Gain(0, 0)}, 0.6);
  AddRun(ways, 0.7, {}, 0.4);
  ExpectCoverage([&]() -> std::optional<bool> {
    const std::optional<v1::RateDifference> before = DifferenceOf(Play({ways}));
    const std::optional<v1::RateDifference> after = DifferenceOf(Play({ways}));
    if (!before || !after) return std::nullopt;
    const v1::RateDifference change = ChangeBetween(*before, *after);
    return change.low() > 0 || change.high() < 0;
  });
}

// The patch changes how the dice fall, and so some results, but not the win rate.
TEST_P(UselessRelics, SimulateCompare) {
  ExpectCoverage([&]() -> std::optional<bool> {
    const std::vector<int64_t> counts = Draw({0.2, 0.2, 0.2, 0.4});
    const auto count = [&counts](size_t i) { return static_cast<uint64_t>(counts[i]); };
    const PairedDifference gap = DifferenceIn({count(0), count(1), count(2), count(3)});
    return gap.low > 0 || gap.high < 0;
  });
}

INSTANTIATE_TEST_SUITE_P(Offers, UselessRelics, testing::Values(5, 500),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace scoresheet
