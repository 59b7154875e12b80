#include "services/telemetry/decimal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace scoresheet {
namespace {

int64_t Saturated(absl::int128 number) {
  using Limits = std::numeric_limits<int64_t>;
  return static_cast<int64_t>(std::clamp<absl::int128>(number, Limits::min(), Limits::max()));
}

}  // namespace

Decimal::Decimal(absl::int128 whole, int64_t billionths)
    : billionths_((billionths % kScale + kScale) % kScale) {
  whole += (billionths - billionths_) / kScale;
  high_ = absl::Int128High64(whole);
  low_ = absl::Int128Low64(whole);
}

Decimal Decimal::Nearest(double number) {
  double whole = 0;
  const double fraction = std::modf(std::clamp(number, -0x1p63, 0x1p63), &whole);
  return Decimal(Saturated(absl::int128(whole)), std::llround(fraction * kScale));
}

Decimal Decimal::ValueOf(const Effect& effect) {
  return effect.fractional_value ? Nearest(*effect.fractional_value) : Decimal(effect.value);
}

int64_t Decimal::ToInt64() const {
  const bool up = high_ < 0 ? billionths_ > kScale / 2 : billionths_ >= kScale / 2;
  return Saturated(floor() + (up ? 1 : 0));
}

double Decimal::ToDouble() const {
  return static_cast<double>(floor() * kScale + billionths_) / kScale;
}

std::string Decimal::ToString() const {
  if (high_ < 0) return "-" + (-*this).ToString();
  std::string text = fmt::format("{}.{:09}", static_cast<__int128_t>(floor()), billionths_);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace scoresheet
