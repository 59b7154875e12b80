#include "services/telemetry/contrasts.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "services/telemetry/intervals.h"

namespace scoresheet {
namespace {

// With fewer in an arm, the far tail that `QValues` relies on is not Student's.
constexpr double kSmallestTested = 20;

using ByArm = std::array<double, kArms>;

double SizeOf(const Moments& moments) { return static_cast<double>(moments.count); }

double MeanOf(const Moments& moments) { return moments.sum.ToDouble() / SizeOf(moments); }

// The sum of the pairs' products, each member measured from its own centre.
double ProductsAbout(const Moments& moments, double centre, double other_centre) {
  return moments.products - other_centre * moments.sum.ToDouble() -
         centre * moments.other_sum.ToDouble() + SizeOf(moments) * centre * other_centre;
}

ArmMoments Pooled(const Strata& strata) {
  ArmMoments all;
  for (const auto& [stratum, arms] : strata) {
    for (Arm own = 0; own < kArms; ++own) {
      all.own[own].Merge(arms.own[own]);
      for (Arm other = 0; other < kArms; ++other) {
        all.cross[own][other].Merge(arms.cross[own][other]);
      }
    }
  }
  return all;
}

// Student's distribution, by Wallace's mapping of it to the normal one (Annals of Mathematical
// Statistics 30, 1959).
class Student {
 public:
  explicit Student(double freedom)
      : freedom_(freedom), scale_((8 * freedom + 1) / (8 * freedom + 3)) {}

  double Critical95() const {
    return std::sqrt(freedom_ * std::expm1(std::pow(kZ95 / scale_, 2) / freedom_));
  }
  double PValue(double t) const {
    return std::erfc(scale_ * std::sqrt(freedom_ * std::log1p(t * t / freedom_)) /
                     std::numbers::sqrt2);
  }

 private:
  double freedom_;
  double scale_;
};

// Fits each value as its stratum's effect plus its arm's, over the strata that have all the arms.
class Fit {
 public:
  Fit(const Strata& strata, const Coefficients& coefficients)
      : coefficients_(coefficients), all_(Pooled(strata)) {
    for (Arm arm = 0; arm < kArms; ++arm) {
      if (coefficients[arm] != 0) arms_.push_back(arm);
    }
    for (const auto& [stratum, moments] : strata) AddStratum(moments);
    for (const Weighted& stratum : strata_) {
      for (const Arm arm : arms_) {
        means_[arm] += stratum.weight / weights_ * MeanOf(stratum.moments->own[arm]);
        sizes_[arm] += SizeOf(stratum.moments->own[arm]);
      }
    }
    for (const Weighted& stratum : strata_) AddResiduals(*stratum.moments, stratum.weight);
  }

  std::optional<Contrast> Result() const {
    if (strata_.empty()) return std::nullopt;
    Contrast result;
    const double estimate =
        std::inner_product(means_.begin(), means_.end(), coefficients_.begin(), 0.0);
    result.estimate.set_difference(estimate);
    const double smallest =
        sizes_[std::ranges::min(arms_, {}, [this](Arm arm) { return sizes_[arm]; })];

    const double squares = std::accumulate(own_.begin(), own_.end(), 0.0);
    const double design_effect = products_ > 0 && squares > 0 ? 1 + products_ / squares : 1;
    const double independent = std::accumulate(sizes_.begin(), sizes_.end(), 0.0) / design_effect;
    const double freedom = independent - static_cast<double>(strata_.size() + arms_.size() - 1);
    if (smallest < 2 || freedom < 0.99) return result;

    // A small arm's own spread is too small just when its mean is off, as with no wins in twenty.
    // So each arm takes the larger of its own and the pooled one.
    double variance = 0;
    double uncertainty = 0;  // Of the variance, for Satterthwaite's degrees of freedom.
    for (const Arm arm : arms_) {
      const double own = own_[arm] * sizes_[arm] / (sizes_[arm] - 1);
      const double pooled = pooled_[arm] * independent / freedom;
      variance += std::max(own, pooled);
      if (own > pooled) uncertainty += own * own / (sizes_[arm] - 1);
    }
    const Student student(uncertainty > 0 ? std::min(freedom, variance * variance / uncertainty)
                                          : freedom);
    const double error = std::sqrt(variance * design_effect);
    result.estimate.set_low(estimate - student.Critical95() * error);
    result.estimate.set_high(estimate + student.Critical95() * error);
    if (smallest < kSmallestTested) return result;
    // With no spread at all, what is left of an estimate of 0 is rounding.
    const double rounding = 1e-9 * std::abs(means_[arms_[0]]);
    result.p_value = std::abs(estimate) <= rounding ? 1 : student.PValue(estimate / error);
    return result;
  }

 private:
  struct Weighted {
    const ArmMoments* moments;
    double weight;
  };

  // For two arms, the weight is Mantel and Haenszel's.
  void AddStratum(const ArmMoments& moments) {
    double reciprocals = 0;
    for (const Arm arm : arms_) {
      if (moments.own[arm].count <= 0) return;
      reciprocals += 1 / SizeOf(moments.own[arm]);
    }
    strata_.push_back({&moments, 1 / reciprocals});
    weights_ += 1 / reciprocals;
  }

  void AddResiduals(const ArmMoments& moments, double weight) {
    double size = 0;
    double effect = 0;
    for (const Arm arm : arms_) size += SizeOf(moments.own[arm]);
    for (const Arm arm : arms_) {
      effect += SizeOf(moments.own[arm]) / size * (MeanOf(moments.own[arm]) - means_[arm]);
    }
    double spread = 0;
    ByArm leverage{};  // What one observation's value is multiplied by, in the estimate.
    for (const Arm arm : arms_) {
      const double fitted = effect + means_[arm];
      const double squares = std::max(0.0, ProductsAbout(moments.own[arm], fitted, fitted));
      leverage[arm] = coefficients_[arm] * weight / weights_ / SizeOf(moments.own[arm]);
      own_[arm] += leverage[arm] * leverage[arm] * squares;
      spread += squares / size;
      // The other's stratum is not known, so it is measured from its arm's mean over all. It is
      // enough that one residual of a product has a mean of 0.
      for (const Arm other : arms_) {
        products_ += leverage[arm] * coefficients_[other] / SizeOf(all_.own[other]) *
                     ProductsAbout(moments.cross[arm][other], fitted, MeanOf(all_.own[other]));
      }
    }
    for (const Arm arm : arms_) {
      pooled_[arm] += leverage[arm] * leverage[arm] * SizeOf(moments.own[arm]) * spread;
    }
  }

  Coefficients coefficients_;
  ArmMoments all_;
  std::vector<Arm> arms_;
  std::vector<Weighted> strata_;
  double weights_ = 0;
  ByArm means_{};
  ByArm sizes_{};

  // Each arm's share of the estimate's variance: by its own residuals, and by those of all arms.
  ByArm own_{};
  ByArm pooled_{};
  double products_ = 0;  // What the covariance within matches adds.
};

v1::Rate WinRateOf(const Moments& own, const Moments& cross) {
  constexpr size_t kLost = WinCounts::Cell(true, false);
  constexpr size_t kWon = WinCounts::Cell(true, true);
  const int64_t both_won = std::llround(cross.products);
  const int64_t one_won = cross.sum.ToInt64() - both_won;
  WinCounts counts;
  counts.cells[kWon] = own.sum.ToInt64();
  counts.cells[kLost] = own.count - counts.cells[kWon];
  counts.pairs[kWon][kWon] = both_won;
  counts.pairs[kWon][kLost] = counts.pairs[kLost][kWon] = one_won;
  counts.pairs[kLost][kLost] = cross.count - both_won - 2 * one_won;
  return WinRate(counts, true);
}

v1::RateDifference AsEstimate(const v1::Rate& rate) {
  v1::RateDifference estimate;
  estimate.set_difference(rate.rate());
  if (!rate.has_low()) return estimate;
  estimate.set_low(rate.low());
  estimate.set_high(rate.high());
  return estimate;
}

}  // namespace

std::optional<Contrast> ContrastOf(const Strata& strata, const Coefficients& coefficients) {
  return Fit(strata, coefficients).Result();
}

v1::Rate MeanOf(const Strata& strata, Arm arm, v1::Metric metric) {
  const ArmMoments all = Pooled(strata);
  if (metric == v1::METRIC_WIN) return WinRateOf(all.own[arm], all.cross[arm][arm]);
  Coefficients only{};
  only[arm] = 1;
  v1::Rate mean;
  mean.set_sample(all.own[arm].count);
  const std::optional<Contrast> fit = ContrastOf({{Stratum(), all}}, only);
  if (!fit) return mean;
  mean.set_rate(fit->estimate.difference());
  if (!fit->estimate.has_low()) return mean;
  mean.set_low(fit->estimate.low());
  mean.set_high(fit->estimate.high());
  return mean;
}

std::optional<v1::RateDifference> ChangeBetween(const v1::Rate& before, const v1::Rate& after) {
  if (before.sample() == 0 || after.sample() == 0) return std::nullopt;
  return ChangeBetween(AsEstimate(before), AsEstimate(after));
}

v1::RateDifference ChangeBetween(const v1::RateDifference& before,
                                 const v1::RateDifference& after) {
  const double from = before.difference();
  const double to = after.difference();
  v1::RateDifference change;
  change.set_difference(to - from);
  if (!before.has_low() || !after.has_low()) return change;
  change.set_low(to - from - std::hypot(to - after.low(), before.high() - from));
  change.set_high(to - from + std::hypot(after.high() - to, from - before.low()));
  return change;
}

std::vector<double> QValues(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t test) { return p_values[test]; });
  std::vector<double> q_values(order.size());
  double least = 1;
  for (size_t rank = order.size(); rank > 0; --rank) {
    const size_t test = order[rank - 1];
    const double share = static_cast<double>(rank) / static_cast<double>(order.size());
    least = std::min(least, p_values[test] / share);
    q_values[test] = least;
  }
  return q_values;
}

}  // namespace scoresheet
