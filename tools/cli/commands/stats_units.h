// A metric's figures in words: win rates in per cent and their differences in points, or means.

#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "scoresheet/v1/stats.pb.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

class Units {
 public:
  explicit Units(v1::Metric metric = v1::METRIC_WIN) : metric_(metric) {}

  v1::Metric metric() const { return metric_; }

  // For headings: "WON IF PICKED", "SCORE IF PICKED".
  std::string Heading(std::string_view rest) const {
    return fmt::format(">{} {}", wins() ? "WON" : absl::AsciiStrToUpper(noun()), rest);
  }
  std::string Overall() const { return wins() ? "Seats that won" : "Mean " + noun(); }
  std::string OfDifferences() const {
    if (wins()) return "points of win rate";
    return metric_ == v1::METRIC_RANK ? "places, so less is better" : "score";
  }
  std::string noun() const { return metric_ == v1::METRIC_RANK ? "rank" : "score"; }

  // "54.3% of 1,000", and the same with "(51.2 to 57.4)".
  std::string Text(const v1::Rate& rate) const {
    if (rate.sample() == 0) return "-";
    return fmt::format("{}{} of {}", Number(rate.rate()), wins() ? "%" : "",
                       Grouped(rate.sample()));
  }
  std::string WithInterval(const v1::Rate& rate) const {
    if (rate.sample() == 0 || !rate.has_low()) return Text(rate);
    return fmt::format("{} ({} to {})", Text(rate), Number(rate.low()), Number(rate.high()));
  }

  // "+32.5 (+28.4 to +36.3)".
  std::string Text(bool known, const v1::RateDifference& gap) const {
    if (!known) return "-";
    if (!gap.has_low()) return Signed(gap.difference()) + " (too few)";
    return fmt::format("{} ({} to {})", Signed(gap.difference()), Signed(gap.low()),
                       Signed(gap.high()));
  }

 private:
  bool wins() const { return metric_ == v1::METRIC_WIN; }

  std::string Number(double value) const {
    if (wins()) return fmt::format("{:.1f}", 100 * value);
    return value != 0 && std::abs(value) < 0.1 ? fmt::format("{:.2g}", value)
                                               : fmt::format("{:.2f}", value);
  }
  std::string Signed(double value) const {
    return (std::signbit(value) ? "" : "+") + Number(value);
  }

  v1::Metric metric_;
};

}  // namespace scoresheet::cli
