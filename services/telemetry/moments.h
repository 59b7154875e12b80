// The sums from which means, and differences of means, are worked out with their intervals.

#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "services/telemetry/decimal.h"
#include "services/telemetry/win_counts.h"

namespace scoresheet {

// Which of up to two sources a seat has, as bits. Those with the same bits are an arm.
using Arm = uint8_t;
inline constexpr Arm kNeither = 0;
inline constexpr Arm kFirst = 1;
inline constexpr Arm kSecond = 2;
inline constexpr Arm kBoth = 3;
inline constexpr Arm kArms = 4;

// Only like is compared with like: the same stage, in matches with as many seats.
struct Stratum {
  uint16_t stage = 0;
  uint16_t seats = 0;

  auto operator<=>(const Stratum&) const = default;
  static void Fields(auto& self, auto& visit) { visit(self.stage, self.seats); }
};

// A seat or an offer, with the seat's result.
struct Observation {
  Stratum stratum;
  Arm arm = kNeither;
  Decimal value;
};

// Sums over ordered pairs of observations. Pairing each with itself gives a sample's size, sum and
// sum of squares, and pairing each with the others of its match gives their covariance.
struct Moments {
  int64_t count = 0;
  Decimal sum;          // Of the first of each pair.
  Decimal other_sum;    // Of the second.
  double products = 0;  // Exact for wins, which are all that summaries store.

  void Merge(const Moments& other, Sign sign = Sign::kAdd);

  bool operator==(const Moments&) const = default;
  static void Fields(auto& self, auto& visit) {
    visit(self.count, self.sum, self.other_sum, self.products);
  }
};

// One stratum of a table, arm by arm.
struct ArmMoments {
  std::array<Moments, kArms> own;
  std::array<std::array<Moments, kArms>, kArms> cross;  // The second may be in any stratum.
};
using Strata = std::map<Stratum, ArmMoments>;

// Moments by stratum and by the sources that observations have at least. So a table has parts: one
// for all seats, one for each source, and one for the two. A match adds nothing to the part of a
// source that it lacks, and every pair shares the other three.
class MomentTable {
 public:
  // Adds one match to the part for `sources`.
  void Add(std::span<const Observation> match, Arm sources);

  void Merge(const MomentTable& other, Sign sign = Sign::kAdd);

  // The part for one source, as that for the second of two.
  MomentTable AsSecond() const;

  // For a table that has all its parts.
  Strata ByArm() const;

  size_t bytes() const { return entries_.capacity() * sizeof(Entry); }

  bool operator==(const MomentTable&) const = default;
  static void Fields(auto& self, auto& visit) { visit(self.entries_); }

 private:
  static constexpr Arm kItself = kArms;

  struct Key {
    Stratum stratum;
    Arm own = kNeither;
    Arm other = kItself;

    auto operator<=>(const Key&) const = default;
    static void Fields(auto& self, auto& visit) { visit(self.stratum, self.own, self.other); }
  };
  struct Entry {
    Key key;
    Moments moments;

    bool operator==(const Entry&) const = default;
    static void Fields(auto& self, auto& visit) { visit(self.key, self.moments); }
  };

  void Merge(const Key& key, const Moments& moments, Sign sign = Sign::kAdd);

  std::vector<Entry> entries_;  // Sorted by key.
};

}  // namespace scoresheet
