// The counts behind `stats`. They are pure sums, so they merge in any order, and a match can be
// taken out again exactly. That is why there is no minimum or maximum among them.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "services/telemetry/decimal.h"
#include "services/telemetry/facts.h"
#include "services/telemetry/moments.h"
#include "services/telemetry/win_counts.h"

namespace scoresheet {

// An entry of a list that is sorted by key, and has no entry whose count is zero.
template <typename Key, typename Count>
struct Keyed {
  Key key{};
  Count count{};

  bool operator==(const Keyed&) const = default;
  static void Fields(auto& self, auto& visit) { visit(self.key, self.count); }
};

// A value as buckets count it: to three significant digits, or from 100 on to a whole number.
Decimal RoundedForBuckets(const Decimal& value);

// The whole values that are counted with `value`: those that share its sign and its top seven bits.
struct ValueRange {
  static ValueRange Around(int64_t value);
  int64_t nearest_zero() const { return min < 0 ? max : min; }

  int64_t min = 0;
  int64_t max = 0;
};

// A source's triggers of one kind, or with no kind its holdings.
struct SourceFigures {
  int64_t matches = 0;  // In which it triggered, or was held.
  int64_t triggers = 0;
  Decimal total_value;
  std::vector<Keyed<int64_t, int64_t>> values;     // By the least value of a ValueRange.
  std::vector<Keyed<int64_t, int64_t>> fractions;  // Those still not whole, by their billionths.
  WinCounts held;                                  // Only the seats that did.
  // Added to `MatchTotals::seats`, it moves the seats that started with the source to their cells.
  // So a match in which none did needs no entry here.
  WinCounts started;
  std::vector<Keyed<int64_t, WinCounts>> stages;  // The offers. Those with the source took it.
  // The last three again, for a score or a rank. The first two need `MatchTotals::measured`.
  MomentTable measured_held;
  MomentTable measured_started;
  MomentTable measured_offers;

  void Merge(const SourceFigures& other, Sign sign = Sign::kAdd);

  bool operator==(const SourceFigures&) const = default;
  static void Fields(auto& self, auto& visit) {
    visit(self.matches, self.triggers, self.total_value, self.values, self.fractions, self.held,
          self.started, self.stages, self.measured_held, self.measured_started,
          self.measured_offers);
  }
};

struct MatchTotals {
  int64_t matches = 0;
  int64_t reported = 0;  // Matches with effects that no rule derived.
  WinCounts seats;       // All as without a source.
  int64_t open = 0;      // These three are not among `matches`, and add to no other figure.
  int64_t unplayed = 0;
  int64_t unmeasured = 0;
  int64_t legacy = 0;    // Those of `matches` that release 0.1.0 counted.
  int64_t paired = 0;    // Those of `matches` that are in `Figures::pairs`.
  MomentTable measured;  // `seats` again, for a score or a rank.

  void Merge(const MatchTotals& other, Sign sign = Sign::kAdd);

  bool operator==(const MatchTotals&) const = default;
  static void Fields(auto& self, auto& visit) {
    visit(self.matches, self.reported, self.seats, self.open, self.unplayed, self.unmeasured,
          self.legacy, self.paired, self.measured);
  }
};

// The parts of the pairs' tables: under two sources in order, under one and an empty name, and
// under two empty names for all seats.
using SourcePair = std::pair<std::string, std::string>;
using PairParts = std::map<SourcePair, MomentTable>;

// The sums of any number of matches.
struct Figures {
  using Key = std::tuple<std::string, std::string, uint32_t>;  // Kind, source, stacks.
  using KeyView = std::tuple<std::string_view, std::string_view, uint32_t>;
  struct KeyOrder {
    using is_transparent = void;
    bool operator()(const KeyView& a, const KeyView& b) const { return a < b; }
  };

  MatchTotals totals;
  std::map<Key, SourceFigures, KeyOrder> sources;
  PairParts pairs;

  size_t rows() const { return sources.size() + pairs.size(); }

  void Merge(const Figures& other, Sign sign = Sign::kAdd);

  bool operator==(const Figures&) const = default;
};

// Makes the figures of one match.
class MatchFigures {
 public:
  explicit MatchFigures(const CountingOptions& counting);
  MatchFigures(const MatchFigures&) = delete;
  MatchFigures& operator=(const MatchFigures&) = delete;

  // Takes effects in order, from those of turn 0.
  void Add(std::span<const Effect> effects, std::optional<Seat> actor);

  // Call it once.
  Figures Finish(std::span<const Seat> winners);

 private:
  // What the match's seats did with one source.
  struct Holders {
    SeatSet held = 0;
    SeatSet started = 0;
    std::vector<Observation> offers;
  };

  void Count(const Fact& fact);
  void Observe(const Fact& fact, Seat seat);
  std::vector<Observation> SeatsWith(SeatSet first, SeatSet second, bool by_stage) const;
  void CountCovariance();
  void CountMetric();
  void CountPairs();

  CountingOptions counting_;
  std::map<Seat, Observation> seats_;
  std::map<std::pair<std::string, uint32_t>, Holders> holders_;  // By source and stacks.
  Figures figures_;
  FactExtractor extractor_;
};

}  // namespace scoresheet
