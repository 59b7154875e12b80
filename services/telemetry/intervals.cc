#include "services/telemetry/intervals.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace scoresheet {
namespace {

// What a member of each cell adds to a test's statistic.
using Residuals = std::array<double, WinCounts::kCells>;

// How many times as large a sum of residuals' variance is for those of one match going together.
class DesignEffect {
 public:
  // `others` are the residuals of the members that these are paired with.
  void Add(const WinCounts& counts, const Residuals& own, const Residuals& others) {
    for (size_t a = 0; a < WinCounts::kCells; ++a) {
      squares_ += static_cast<double>(counts.cells[a]) * own[a] * own[a];
      for (size_t b = 0; b < WinCounts::kCells; ++b) {
        products_ += static_cast<double>(counts.pairs[a][b]) * own[a] * others[b];
      }
    }
  }

  // Never below 1: in a small sample that would be luck, and would make the interval too narrow.
  double value() const { return products_ > 0 && squares_ > 0 ? 1 + products_ / squares_ : 1; }

 private:
  double squares_ = 0;
  double products_ = 0;
};

// The last value from `estimate` towards `limit` that a test accepts, given the estimate's
// variance if that value were the true one.
double IntervalEnd(double estimate, double limit, const auto& variance_at) {
  constexpr int kHalvings = 52;
  double accepted = estimate;
  for (int i = 0; i < kHalvings && accepted != limit; ++i) {
    const double middle = (accepted + limit) / 2;
    if (std::abs(estimate - middle) <= kZ95 * std::sqrt(variance_at(middle))) {
      accepted = middle;
    } else {
      limit = middle;
    }
  }
  return accepted;
}

v1::Rate RateOf(int64_t count, int64_t sample, const WinCounts& counts, const auto& residuals_at) {
  v1::Rate rate;
  rate.set_count(count);
  rate.set_sample(sample);
  rate.set_low(0);
  rate.set_high(1);
  if (sample == 0) return rate;

  const auto variance_at = [&](double p) {
    const Residuals residuals = residuals_at(p);
    DesignEffect effect;
    effect.Add(counts, residuals, residuals);
    return p * (1 - p) / static_cast<double>(sample) * effect.value();
  };
  rate.set_rate(static_cast<double>(count) / static_cast<double>(sample));
  rate.set_low(IntervalEnd(rate.rate(), 0, variance_at));
  rate.set_high(IntervalEnd(rate.rate(), 1, variance_at));
  return rate;
}

// Counts that have both samples.
class TwoByTwo {
 public:
  explicit TwoByTwo(const WinCounts& counts)
      : counts_(&counts),
        with_(static_cast<double>(counts.size(true))),
        without_(static_cast<double>(counts.size(false))),
        rate_with_(static_cast<double>(counts.wins(true)) / with_),
        rate_without_(static_cast<double>(counts.wins(false)) / without_) {}

  const WinCounts& counts() const { return *counts_; }
  double weight() const { return with_ * without_ / (with_ + without_); }
  double difference() const { return rate_with_ - rate_without_; }

  // The likeliest win rate with the source if the difference is `delta`: the root of a cubic.
  double LikeliestRate(double delta) const {
    const double ratio = without_ / with_;
    const double pooled = rate_with_ + ratio * rate_without_;
    const double b = -(1 + ratio + pooled + delta * (ratio + 2)) / (1 + ratio);
    const double c = (delta * delta + delta * (2 * rate_with_ + ratio + 1) + pooled) / (1 + ratio);
    const double d = -rate_with_ * delta * (1 + delta) / (1 + ratio);
    const double v = b * b * b / 27 - b * c / 6 + d / 2;
    const double u = std::copysign(std::sqrt(std::max(0.0, b * b / 9 - c / 3)), v);
    const double cosine = u == 0 ? 0 : std::clamp(v / (u * u * u), -1.0, 1.0);
    const double root = 2 * u * std::cos((std::numbers::pi + std::acos(cosine)) / 3) - b / 3;
    return std::clamp(root, std::max(0.0, delta), std::min(1.0, 1 + delta));
  }

  // Both are under the hypothesis that the win rates are `p` with the source and `q` without it.
  double Variance(double p, double q) const {
    const double size = with_ + without_;
    return (p * (1 - p) / with_ + q * (1 - q) / without_) * size / (size - 1);
  }
  Residuals ResidualsAt(double p, double q) const {
    const double share = with_ / (with_ + without_);
    return {share * q, -share * (1 - q), -(1 - share) * p, (1 - share) * (1 - p)};
  }

 private:
  const WinCounts* counts_;
  double with_;
  double without_;
  double rate_with_;
  double rate_without_;
};

}  // namespace

v1::Rate WinRate(const WinCounts& counts, bool with) {
  return RateOf(counts.wins(with), counts.size(with), counts, [with](double p) {
    return with ? Residuals{0, 0, -p, 1 - p} : Residuals{-p, 1 - p, 0, 0};
  });
}

v1::Rate RateWithSource(const WinCounts& counts) {
  return RateOf(counts.size(true), counts.size(true) + counts.size(false), counts, [](double p) {
    return Residuals{-p, -p, 1 - p, 1 - p};
  });
}

std::optional<v1::RateDifference> DifferenceOf(std::span<const WinCounts> strata) {
  std::vector<TwoByTwo> compared;
  WinCounts all;
  double weights = 0;
  double sum = 0;
  for (const WinCounts& counts : strata) {
    if (counts.size(true) <= 0 || counts.size(false) <= 0) continue;
    const TwoByTwo& stratum = compared.emplace_back(counts);
    all.Merge(counts);
    weights += stratum.weight();
    sum += stratum.weight() * stratum.difference();
  }
  if (compared.empty()) return std::nullopt;

  // A pair's counts do not say which stratum its other member is in, so that one is measured from
  // the rates of all. It is enough that one residual of a product has a mean of 0.
  const TwoByTwo pooled(all);
  const auto variance_at = [&](double delta) {
    const double pooled_rate = pooled.LikeliestRate(delta);
    const Residuals others = pooled.ResidualsAt(pooled_rate, pooled_rate - delta);
    DesignEffect effect;
    double variance = 0;
    for (const TwoByTwo& stratum : compared) {
      const double p = stratum.LikeliestRate(delta);
      const double q = std::clamp(p - delta, 0.0, 1.0);
      variance += stratum.weight() * stratum.weight() * stratum.Variance(p, q);
      effect.Add(stratum.counts(), stratum.ResidualsAt(p, q), others);
    }
    return variance / (weights * weights) * effect.value();
  };
  v1::RateDifference result;
  result.set_difference(std::clamp(sum / weights, -1.0, 1.0));
  result.set_low(IntervalEnd(result.difference(), -1, variance_at));
  result.set_high(IntervalEnd(result.difference(), 1, variance_at));
  return result;
}

}  // namespace scoresheet
