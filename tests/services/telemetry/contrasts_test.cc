// How often the intervals of scores, ranks, synergies and changes leave out 0 when nothing has any
// effect, and how often the pairs of such a season have a finding.

#include "services/telemetry/contrasts.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <tuple>
#include <vector>

namespace scoresheet {
namespace {

constexpr int kTrials = 5000;
// The middles of a log-normal distribution's eighths: a few runs score far more than the rest.
constexpr std::array kScores = {21.6, 41.2, 61.3, 85.4, 117.0, 163.0, 242.8, 463.7};

// The standard fixes mt19937's output, but not that of its distributions.
double Uniform(std::mt19937& random) { return static_cast<double>(random()) / 0x1p32; }

Observation Seen(int arm, double value, int stage = 0) {
  return {{.stage = static_cast<uint16_t>(stage)}, static_cast<Arm>(arm), Decimal::Nearest(value)};
}

Strata StrataOf(const std::vector<std::vector<Observation>>& matches) {
  MomentTable table;
  for (const auto& match : matches) {
    for (Arm part = 0; part < kArms; ++part) table.Add(match, part);
  }
  return table.ByArm();
}

// The ways in which a match can go. Their sums are kept as doubles, which are quick to add up.
class Population {
 public:
  void Add(double chance, const std::vector<Observation>& match) {
    ends_.push_back((ends_.empty() ? 0 : ends_.back()) + chance);
    std::vector<Term>& terms = ways_.emplace_back();
    for (const auto& [stratum, arms] : StrataOf({match})) {
      for (Arm own = 0; own < kArms; ++own) {
        for (Arm other = 0; other <= kArms; ++other) {
          const Moments& sums = other == kArms ? arms.own[own] : arms.cross[own][other];
          if (sums.count == 0) continue;
          terms.push_back({places_.try_emplace({stratum, own, other}, places_.size()).first->second,
                           {static_cast<double>(sums.count), sums.sum.ToDouble(),
                            sums.other_sum.ToDouble(), sums.products}});
        }
      }
    }
  }

  Strata Draw(int matches, std::mt19937& random) const {
    std::vector<double> times(ways_.size());
    for (int i = 0; i < matches; ++i) {
      ++times[std::upper_bound(ends_.data(), &ends_.back(), Uniform(random) * ends_.back()) -
              ends_.data()];
    }
    std::vector<Sums> totals(places_.size());
    for (size_t way = 0; way < ways_.size(); ++way) {
      if (times[way] == 0) continue;
      for (const auto& [place, sums] : ways_[way]) {
        for (size_t i = 0; i < sums.size(); ++i) totals[place][i] += times[way] * sums[i];
      }
    }
    Strata strata;
    for (const auto& [key, place] : places_) {
      const auto& [stratum, own, other] = key;
      const auto& [count, sum, other_sum, products] = totals[place];
      Moments& sums = other == kArms ? strata[stratum].own[own] : strata[stratum].cross[own][other];
      sums = {std::llround(count), Decimal::Nearest(sum), Decimal::Nearest(other_sum), products};
    }
    return strata;
  }

 private:
  using Sums = std::array<double, 4>;
  struct Term {
    size_t place;
    Sums sums;
  };

  std::map<std::tuple<Stratum, Arm, Arm>, size_t> places_;
  std::vector<std::vector<Term>> ways_;
  std::vector<double> ends_;
};

// Of holding just this arm's sources, if each of the two is held with `chance`.
double ChanceOf(int arm, double chance) {
  return ((arm & kFirst) != 0 ? chance : 1 - chance) * ((arm & kSecond) != 0 ? chance : 1 - chance);
}

// The parameter is the number of matches: for a change on each side, and for a synergy a quarter.
class UselessSources : public testing::TestWithParam<int> {
 protected:
  using Estimate = std::optional<v1::RateDifference>;

  static void ExpectCoverage(const std::function<Estimate()>& trial) {
    int missed = 0;
    for (int trials = 0, draws = 0; trials < kTrials; ++draws) {
      ASSERT_LT(draws, 100 * kTrials) << "hardly any draw has an interval";
      const Estimate gap = trial();
      if (!gap || !gap->has_low()) continue;
      ++trials;
      missed += gap->low() > 1e-9 || gap->high() < -1e-9 ? 1 : 0;
    }
    const double percent = 100.0 * missed / kTrials;
    fmt::print("{:.1f}% leave out 0\n", percent);
    EXPECT_LE(percent, 7);
    EXPECT_GE(percent, GetParam() == 500 ? 3 : 0);
  }

  Estimate Try(const Population& population, const Coefficients& coefficients) {
    const int matches = GetParam() * (coefficients == kSynergy ? 4 : 1);
    const auto contrast = ContrastOf(population.Draw(matches, random_), coefficients);
    return contrast ? Estimate(contrast->estimate) : std::nullopt;
  }

  void ExpectCoverage(const Population& population, const Coefficients& coefficients) {
    ExpectCoverage([&] { return Try(population, coefficients); });
  }

  void ExpectCoverageOfChange(const Population& population, v1::Metric metric) {
    const auto side = [&] {
      return MeanOf(population.Draw(GetParam(), random_), kNeither, metric);
    };
    ExpectCoverage([&] {
      const v1::Rate before = side();
      return ChangeBetween(before, side());
    });
  }

  static Population SkewedScores(double share_with) {
    Population runs;
    for (const double score : kScores) {
      runs.Add(share_with, {Seen(kFirst, score)});
      runs.Add(1 - share_with, {Seen(kNeither, score)});
    }
    return runs;
  }

  std::mt19937 random_{1};
};

TEST_P(UselessSources, ScoreAdvantageWithSkewedScores) {
  ExpectCoverage(SkewedScores(0.3), kAdvantage);
}

TEST_P(UselessSources, ScoreAdvantageWhenItOnlyWidensTheSpread) {
  Population runs;
  for (const double luck : {-1.5, -0.9, -0.5, -0.15, 0.15, 0.5, 0.9, 1.5}) {
    runs.Add(0.3, {Seen(kFirst, 100 + 30 * luck)});
    runs.Add(0.7, {Seen(kNeither, 100 + 10 * luck)});
  }
  ExpectCoverage(runs, kAdvantage);
}

TEST_P(UselessSources, ScoreAdvantageWhenATeamSharesItAndItsScore) {
  Population teams;
  for (const double score : kScores) {
    teams.Add(0.4, std::vector(3, Seen(kFirst, score)));
    teams.Add(0.6, std::vector(3, Seen(kNeither, score)));
  }
  ExpectCoverage(teams, kAdvantage);
}

// Half of the players take it nine times in ten, and the others once in ten.
TEST_P(UselessSources, ScoreAdvantageWithAnOfferAtEveryStageAndPlayersWithHabits) {
  Population runs;
  for (int picks = 0; picks < 16; ++picks) {
    for (const double score : kScores) {
      std::vector<Observation> offers;
      int picked = 0;
      for (int stage = 0; stage < 4; ++stage) {
        offers.push_back(Seen(picks >> stage & 1, score, stage));
        picked += picks >> stage & 1;
      }
      runs.Add(std::pow(9, picked) + std::pow(9, 4 - picked), offers);
    }
  }
  ExpectCoverage(runs, kAdvantage);
}

TEST_P(UselessSources, RankAdvantageWhenOneOfFourHasIt) {
  Population matches;
  for (int holder = 1; holder <= 4; ++holder) {
    std::vector<Observation> seats;
    for (int rank = 1; rank <= 4; ++rank)
      seats.push_back(Seen(rank == holder ? kFirst : kNeither, rank));
    matches.Add(1, seats);
  }
  ExpectCoverage(matches, kAdvantage);
}

// Those who get further hold more and win far more, which unstratified would look like a synergy.
TEST_P(UselessSources, SynergyWhenSurvivorsCollectMore) {
  Population runs;
  for (const auto& [stage, held, wins] :
       {std::tuple(1, 0.2, 0.02), {2, 0.4, 0.15}, {3, 0.6, 0.7}}) {
    for (int arm = 0; arm < kArms; ++arm) {
      runs.Add(ChanceOf(arm, held) * wins, {Seen(arm, 1, stage)});
      runs.Add(ChanceOf(arm, held) * (1 - wins), {Seen(arm, 0, stage)});
    }
  }
  ExpectCoverage(runs, kSynergy);
}

TEST_P(UselessSources, SynergyWhenEachIsStrongAlone) {
  Population runs;
  for (int arm = 0; arm < kArms; ++arm) {
    const double wins = 0.25 + ((arm & kFirst) != 0 ? 0.2 : 0) + ((arm & kSecond) != 0 ? 0.15 : 0);
    runs.Add(ChanceOf(arm, 0.3) * wins, {Seen(arm, 1)});
    runs.Add(ChanceOf(arm, 0.3) * (1 - wins), {Seen(arm, 0)});
  }
  ExpectCoverage(runs, kSynergy);
}

TEST_P(UselessSources, SynergyWhenOpponentsShareOneAndFightOverTheOther) {
  Population duels;
  for (const int shared : {kNeither, kFirst}) {
    for (const int won : {0, 1}) duels.Add(1, {Seen(shared | kSecond, won), Seen(shared, 1 - won)});
  }
  ExpectCoverage(duels, kSynergy);
}

TEST_P(UselessSources, SynergyInSkewedScores) {
  Population runs;
  for (int arm = 0; arm < kArms; ++arm) {
    for (const double score : kScores) runs.Add(ChanceOf(arm, 0.3), {Seen(arm, score)});
  }
  ExpectCoverage(runs, kSynergy);
}

TEST_P(UselessSources, ChangeInATeamsWinRate) {
  Population teams;
  teams.Add(0.4, std::vector(3, Seen(kNeither, 1)));
  teams.Add(0.6, std::vector(3, Seen(kNeither, 0)));
  ExpectCoverageOfChange(teams, v1::METRIC_WIN);
}

TEST_P(UselessSources, ChangeInMeanScore) {
  ExpectCoverageOfChange(SkewedScores(0), v1::METRIC_SCORE);
}

TEST_P(UselessSources, ChangeInScoreAdvantage) {
  const Population runs = SkewedScores(0.3);
  ExpectCoverage([&]() -> Estimate {
    const Estimate before = Try(runs, kAdvantage);
    Estimate after;
    while (!after) after = Try(runs, kAdvantage);
    return before ? Estimate(ChangeBetween(*before, *after)) : std::nullopt;
  });
}

INSTANTIATE_TEST_SUITE_P(Matches, UselessSources, testing::Values(5, 500),
                         testing::PrintToStringParamName());

// A season of solo runs, in which a run that reaches a later stage holds more of 20 relics and wins
// more. The first `planted` pairs of relics, (0, 1), (2, 3) and so on, win more still.
class Season {
 public:
  static constexpr int kRelics = 20;
  static constexpr int kStages = 3;

  Season(int runs, int planted, std::mt19937& random) {
    for (int run = 0; run < runs; ++run) {
      const size_t stage = random() % kStages;
      std::vector<int> held;
      double chance = 0.1 + 0.15 * static_cast<double>(stage);
      for (int relic = 0; relic < kRelics; ++relic) {
        if (Uniform(random) >= 0.15 + 0.1 * static_cast<double>(stage)) continue;
        if (relic % 2 == 1 && relic / 2 < planted && !held.empty() && held.back() == relic - 1)
          chance += 0.3;
        held.push_back(relic);
      }
      const int won = Uniform(random) < chance ? 1 : 0;
      held.push_back(kRelics);  // Every run holds this one.
      for (size_t i = 0; i < held.size(); ++i) {
        for (size_t j = i; j < held.size(); ++j) ++runs_[stage][held[i]][held[j]][won];
      }
    }
  }

  std::optional<double> PValue(int first, int second) const {
    Strata strata;
    for (uint16_t stage = 0; stage < kStages; ++stage) {
      const auto& runs = runs_[stage];
      for (const int won : {0, 1}) {
        const int both = runs[first][second][won];
        const int one = runs[first][first][won] - both;
        const int other = runs[second][second][won] - both;
        const std::array counts = {runs[kRelics][kRelics][won] - both - one - other, one, other,
                                   both};
        for (Arm arm = 0; arm < kArms; ++arm) {
          Moments& sums = strata[{stage}].own[arm];
          sums.count += counts[arm];
          sums.products = counts[arm];
          sums.sum = sums.other_sum = Decimal(counts[arm]);  // The wins come last.
        }
      }
    }
    return ContrastOf(strata, kSynergy).value_or(Contrast()).p_value;
  }

 private:
  std::array<std::array<std::array<std::array<int, 2>, kRelics + 1>, kRelics + 1>, kStages> runs_{};
};

struct Discoveries {
  double false_percent = 0;  // The mean over seasons of the findings' false share.
  double found_percent = 0;  // Of the planted pairs.
};

Discoveries Discover(int seasons, int runs, int planted) {
  std::mt19937 random(1);
  Discoveries mean;
  for (int i = 0; i < seasons; ++i) {
    const Season season(runs, planted, random);
    std::vector<double> p_values;
    std::vector<bool> real;
    for (int first = 0; first < Season::kRelics; ++first) {
      for (int second = first + 1; second < Season::kRelics; ++second) {
        const std::optional<double> p_value = season.PValue(first, second);
        if (!p_value) continue;
        p_values.push_back(*p_value);
        real.push_back(first % 2 == 0 && second == first + 1 && first / 2 < planted);
      }
    }
    const std::vector<double> q_values = QValues(p_values);
    double right = 0;
    double wrong = 0;
    for (size_t pair = 0; pair < q_values.size(); ++pair) {
      if (q_values[pair] <= 0.05) ++(real[pair] ? right : wrong);
    }
    mean.false_percent += 100 * wrong / std::max(1.0, right + wrong) / seasons;
    mean.found_percent += 100 * right / std::max(1, planted) / seasons;
  }
  fmt::print("{:.1f}% of findings are false, and {:.0f}% of planted pairs are found\n",
             mean.false_percent, mean.found_percent);
  return mean;
}

TEST(UselessPairs, WithNothingPlantedAboutOneSeasonInTwentyHasAFinding) {
  const Discoveries found = Discover(/*seasons=*/400, /*runs=*/2000, /*planted=*/0);
  EXPECT_LE(found.false_percent, 7);
  EXPECT_GE(found.false_percent, 2);
}

TEST(UselessPairs, NorDoPairsThatAreOnlyJustTestedHaveMore) {
  EXPECT_LE(Discover(/*seasons=*/400, /*runs=*/350, /*planted=*/0).false_percent, 7);
}

TEST(UselessPairs, AmongPlantedOnesFewFindingsAreFalse) {
  const Discoveries found = Discover(/*seasons=*/100, /*runs=*/3000, /*planted=*/3);
  EXPECT_LE(found.false_percent, 7);
  EXPECT_GE(found.found_percent, 90);
}

TEST(Contrasts, AMeanHasStudentsInterval) {
  std::vector<std::vector<Observation>> runs;
  for (const double score : {1.5, 2.5, 3.5, 4.5, 5.5}) runs.push_back({Seen(kFirst, score)});
  const v1::Rate mean = MeanOf(StrataOf(runs), kFirst, v1::METRIC_SCORE);
  EXPECT_EQ(mean.rate(), 3.5);
  // Tables give 2.776 for four degrees of freedom, and the variance is 2.5.
  EXPECT_NEAR(mean.high() - 3.5, 2.776 * std::sqrt(2.5 / 5), 0.015);
}

TEST(Contrasts, OneMatchGivesAnEstimateAndNoInterval) {
  const auto gap = ContrastOf(StrataOf({{Seen(kFirst, 7), Seen(kNeither, 4)}}), kAdvantage);
  ASSERT_TRUE(gap);
  EXPECT_EQ(gap->estimate.difference(), 3);
  EXPECT_FALSE(gap->estimate.has_low());
}

TEST(Contrasts, QValuesAreBenjaminiAndHochbergs) {
  const std::vector<double> q_values = QValues(std::array{0.03, 0.5, 0.001, 0.04});
  const std::array expected = {0.04 * 4 / 3, 0.5, 0.004, 0.04 * 4 / 3};
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_DOUBLE_EQ(q_values.at(i), expected[i]);
}

}  // namespace
}  // namespace scoresheet
