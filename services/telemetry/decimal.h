#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "absl/numeric/int128.h"
#include "engine/core/effect.h"

namespace scoresheet {

// A fixed-point number with nine decimal places and a 128-bit whole part. Unlike those of doubles,
// its sums are exact: they do not depend on their order, and a term can be taken out again.
class Decimal {
 public:
  static constexpr int64_t kScale = 1'000'000'000;

  Decimal() = default;
  explicit Decimal(absl::int128 whole, int64_t billionths = 0);

  // `number` must not be NaN. Past the range of int64_t, it stops at the range's end.
  static Decimal Nearest(double number);
  static Decimal ValueOf(const Effect& effect);

  bool is_whole() const { return billionths_ == 0; }
  absl::int128 floor() const { return absl::MakeInt128(high_, low_); }
  int64_t billionths() const { return billionths_; }  // Above `floor()`.

  // The nearest that an int64_t holds, with halves away from zero.
  int64_t ToInt64() const;
  double ToDouble() const;
  std::string ToString() const;  // Exact, with no trailing zeros.

  Decimal operator-() const { return Decimal(-floor(), -billionths_); }
  Decimal& operator+=(const Decimal& other) {
    return *this = Decimal(floor() + other.floor(), billionths_ + other.billionths_);
  }

  auto operator<=>(const Decimal&) const = default;
  static void Fields(auto& self, auto& visit) { visit(self.high_, self.low_, self.billionths_); }

 private:
  int64_t high_ = 0;
  uint64_t low_ = 0;
  int64_t billionths_ = 0;
};

// What the 64-bit field `name` of `message` can hold of `number`. If that is not all of it, the
// true value goes in the message's `exact_totals`.
int64_t PresentExactly(const Decimal& number, const char* name, auto& message) {
  const int64_t held = number.ToInt64();
  if (Decimal(held) != number) (*message.mutable_exact_totals())[name] = number.ToString();
  return held;
}

}  // namespace scoresheet
