#include "services/telemetry/figures.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "services/telemetry/intervals.h"
#include "services/telemetry/present_figures.h"
#include "services/telemetry/summaries/source_sums.h"

namespace scoresheet {
namespace {

Effect Holding(const char* kind, int64_t stage, int64_t stacks, Seat seat = 0) {
  return HoldingEffect(kind, "orb", seat, stage, stacks, Audience::Everyone());
}

Effect Trigger(int64_t value, std::string source = "orb") {
  return {.kind = effect_kind::kRelic, .source = std::move(source), .value = value};
}

Effect Fraction(double value) {
  Effect effect = Trigger(0);
  effect.SetValue(value);
  return effect;
}

Figures OneMatch(const std::vector<Effect>& effects, const std::vector<Seat>& winners = {},
                 uint32_t seats = 1) {
  MatchFigures figures({.seats = seats});
  figures.Add(effects, /*actor=*/0);
  return figures.Finish(winners);
}

WinCounts WinCountsOf(int64_t wins_with, int64_t with, int64_t wins_without, int64_t without) {
  return {.cells = {without - wins_without, wins_without, with - wins_with, wins_with}};
}

// The worked examples in Newcombe's two papers in Statistics in Medicine 17 (1998).
std::vector<v1::SourceStats> PresentSources(const Figures& figures, bool by_stacks = false) {
  SourceSums sums;
  for (const auto& [key, source] : figures.sources) {
    if (by_stacks == (std::get<2>(key) != kAnyStacks)) sums.Add(key, source);
  }
  sums.Pack();
  std::vector<v1::SourceStats> sources;
  std::optional<SourceSums::Name> last;
  while ((last = sums.Next(effect_kind::kRelic, last))) {
    sources.push_back(sums.Present(effect_kind::kRelic, *last, figures.totals));
  }
  return sources;
}

TEST(Intervals, AgreeWithPublishedExamples) {
  const WinCounts rates = WinCountsOf(81, 263, 0, 20);
  EXPECT_NEAR(WinRate(rates, true).low(), 0.2553, 5e-5);
  EXPECT_NEAR(WinRate(rates, true).high(), 0.3662, 5e-5);
  EXPECT_EQ(WinRate(rates, false).low(), 0);
  EXPECT_NEAR(WinRate(rates, false).high(), 0.1611, 5e-5);

  const auto expect = [](const WinCounts& table, double difference, double low, double high) {
    const auto gap = DifferenceOf({&table, 1});
    ASSERT_TRUE(gap);
    EXPECT_NEAR(gap->difference(), difference, 1e-12);
    EXPECT_NEAR(gap->low(), low, 5e-5);
    EXPECT_NEAR(gap->high(), high, 5e-5);
  };
  expect(WinCountsOf(56, 70, 48, 80), 0.2, 0.0528, 0.3382);
  expect(WinCountsOf(0, 10, 0, 20), 0, -0.1658, 0.2844);
  expect(WinCountsOf(10, 10, 0, 10), 1, 0.6636, 1);
}

TEST(Intervals, NothingIsComparedWithAnEmptySample) {
  const WinCounts lopsided = WinCountsOf(3, 4, 0, 0);
  EXPECT_FALSE(DifferenceOf({&lopsided, 1}));
}

TEST(Intervals, ARunThatPicksARelicTenTimesIsStillOneRun) {
  std::vector<Effect> effects;
  for (int64_t stage = 1; stage <= 10; ++stage) {
    effects.insert(effects.end(), {Holding("offered", stage, 0), Holding("gained", stage, 1)});
  }
  Figures all;
  for (int run = 0; run < 20; ++run) all.Merge(OneMatch(effects));
  const v1::Rate picked = PresentSources(all).at(0).picked();
  EXPECT_EQ(picked.sample(), 200);
  EXPECT_NEAR(picked.high(), 0.1611, 5e-5);  // As for 0 of 20.
}

TEST(Figures, ARelicThatOnlySurvivorsPickHasNoAdvantage) {
  Figures all;
  const auto play = [&all](int64_t stage, bool picked, int matches, int wins) {
    std::vector effects = {Holding("offered", stage, 0)};
    if (picked) effects.push_back(Holding("gained", stage, 1));
    for (int i = 0; i < matches; ++i) {
      all.Merge(OneMatch(effects, i < wins ? std::vector<Seat>{0} : std::vector<Seat>{}));
    }
  };
  // At either stage it changes nothing: 20% win from the first, and 80% from the fifth.
  play(1, true, 10, 2);
  play(1, false, 90, 18);
  play(5, true, 90, 72);
  play(5, false, 10, 8);

  const v1::SourceStats orb = PresentSources(all).at(0);
  EXPECT_DOUBLE_EQ(orb.picked().rate(), 0.74);
  EXPECT_DOUBLE_EQ(orb.passed().rate(), 0.26);
  EXPECT_NEAR(orb.pick_advantage().difference(), 0, 1e-12);
  EXPECT_LT(orb.pick_advantage().low(), 0);
  EXPECT_GT(orb.pick_advantage().high(), 0);
}

TEST(Figures, SeatsAreCountedApartAndTheirMatchOnce) {
  const Figures figures = OneMatch({Holding("gained", 0, 1, 0), Holding("offered", 2, 0, 1),
                                    Holding("offered", 2, 0, 1), Holding("gained", 2, 1, 1)},
                                   {1}, /*seats=*/3);
  const v1::SourceStats orb = PresentSources(figures).at(0);
  EXPECT_EQ(orb.matches_held(), 1);
  EXPECT_EQ(orb.held().sample(), 2);
  EXPECT_EQ(orb.pick_rate().sample(), 1);
  EXPECT_EQ(orb.picked().count(), 1);
  EXPECT_EQ(orb.started_with().count(), 0);
  EXPECT_EQ(orb.started_without().sample(), 2);
  EXPECT_DOUBLE_EQ(orb.start_advantage().difference(), -0.5);
}

TEST(Figures, ATriggerCountsAtTheStacksHeldThen) {
  const Figures figures = OneMatch(
      {Holding("gained", 0, 1), Trigger(10), Holding("gained", 1, 2), Trigger(20), Trigger(22)});
  const auto by_stacks = PresentSources(figures, /*by_stacks=*/true);
  ASSERT_EQ(by_stacks.size(), 2);
  EXPECT_EQ(by_stacks[0].total_value(), 10);
  EXPECT_EQ(by_stacks[1].total_value(), 42);
  EXPECT_EQ(PresentSources(figures).at(0).matches_triggered(), 1);
}

TEST(Figures, PercentilesAreExactWhenSmallAndCloseWhenLarge) {
  std::vector<Effect> effects;
  for (int64_t value = 1; value <= 100; ++value) {
    effects.insert(effects.end(), {Trigger(value, "a"), Trigger(-1001 * value, "b")});
  }
  const auto sources = PresentSources(OneMatch(effects));
  EXPECT_EQ(sources.at(0).p50(), 50);
  EXPECT_EQ(sources.at(0).p99(), 99);
  EXPECT_NEAR(sources.at(1).p50(), -51'051, 51'051 / 64.0);
}

TEST(Figures, AMatchComesOutExactlyEvenWithExtremeValues) {
  using Limits = std::numeric_limits<int64_t>;
  const Figures plain = OneMatch({Holding("gained", 0, 1), Trigger(5)}, {0});
  const Figures wild = OneMatch({Trigger(Limits::max()), Trigger(Limits::max()),
                                 Trigger(Limits::min(), "pit"), Holding("offered", 3, 0)});
  Figures all = plain;
  all.Merge(wild);
  EXPECT_EQ(PresentSources(all).at(0).total_value(), Limits::max());
  EXPECT_EQ(PresentSources(all).at(0).exact_totals().at("total_value"), "18446744073709551619");
  all.Merge(wild, Sign::kRemove);
  EXPECT_TRUE(all == plain);
}

TEST(Decimal, ReadsAsItWasWritten) {
  for (const std::string text : {"0", "-0.5", "0.1", "-1234.000000001", "100", "2.675"}) {
    EXPECT_EQ(Decimal::Nearest(std::stod(text)).ToString(), text);
    EXPECT_EQ(Decimal::Nearest(std::stod(text)).ToDouble(), std::stod(text));
    EXPECT_EQ(Decimal::Nearest(std::stod(text)).ToInt64(), std::llround(std::stod(text)));
  }
  EXPECT_EQ(Decimal::Nearest(0.9999999999).ToString(), "1");
  EXPECT_EQ(Decimal::Nearest(-1e300).ToString(), "-9223372036854775808");
}

TEST(Figures, FractionsAddUpExactlyBesideTheLargestIntegerAndComeOutAgain) {
  const Figures whole = OneMatch({Trigger(std::numeric_limits<int64_t>::max())});
  const Figures tenth = OneMatch({Fraction(-0.1)});
  Figures all = whole;
  for (int i = 0; i < 33; ++i) all.Merge(tenth);
  EXPECT_EQ(PresentSources(all).at(0).exact_totals().at("total_value"), "9223372036854775803.7");
  for (int i = 0; i < 33; ++i) all.Merge(tenth, Sign::kRemove);
  EXPECT_TRUE(all == whole);
}

TEST(Figures, FractionsTakeTheirPlacesAmongWholeValues) {
  const Figures figures = OneMatch({Fraction(1000.6), Trigger(2), Fraction(1.9999), Fraction(0.25),
                                    Fraction(0.012345), Trigger(0), Fraction(-1.5)});
  const v1::SourceStats orb = PresentSources(figures).at(0);
  std::vector<std::pair<double, uint64_t>> buckets;
  for (const v1::ValueBucket& bucket : orb.buckets()) {
    buckets.emplace_back(
        bucket.has_fractional_value() ? bucket.fractional_value() : bucket.min_value(),
        bucket.triggers());
  }
  const decltype(buckets) expected = {{-1.5, 1}, {0, 1}, {0.0123, 1}, {0.25, 1}, {2, 2}, {1000, 1}};
  EXPECT_EQ(buckets, expected);
  EXPECT_EQ(orb.exact_totals().at("p50"), "0.25");
  EXPECT_EQ(orb.p99(), 1000);
}

TEST(Figures, EndlessNamesAreBoundedAndNoTriggerIsLost) {
  std::vector<Effect> effects;
  effects.reserve(5000);
  for (int i = 0; i < 5000; ++i) {
    effects.push_back(Trigger(1, std::to_string(i) + std::string(1000, 'x')));
  }
  const auto sources = PresentSources(OneMatch(effects));
  EXPECT_LE(sources.size(), kNamesPerMatch);
  uint64_t triggers = 0;
  for (const v1::SourceStats& source : sources) {
    EXPECT_LE(source.source().size(), kNameBytes);
    triggers += source.triggers();
  }
  EXPECT_EQ(triggers, 5000);
}

}  // namespace
}  // namespace scoresheet
