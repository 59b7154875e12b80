// A fact is one thing that a figure counts: a trigger, an offer taken, a seat that held a relic.
// Summaries count facts and drill-down lists them, so the two cannot disagree.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/effect.h"
#include "engine/core/limits.h"
#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/decimal.h"

namespace scoresheet {

// A fact is emitted once with this, and again with its number of stacks if that is known.
inline constexpr uint32_t kAnyStacks = 0;

// Scripts and clients choose what effects say, so these bound what one match adds to a summary.
inline constexpr uint32_t kMaxCountedStacks = 1000;  // More count as this many.
inline constexpr int64_t kMaxStage = 1000;           // Later ones count as this one.
inline constexpr size_t kNameBytes = 200;            // A longer kind or source is cut.
inline constexpr size_t kNamesPerMatch = 4096;  // Further kinds and sources count as `kOtherName`.
inline constexpr std::string_view kOtherName = "(other)";
inline constexpr size_t kPairedSources = 100;  // A match in which more are held has no pairs.

// At most `kNameBytes`, cut between characters.
std::string_view ShortName(std::string_view name);

// Its strings are valid only during the callback.
struct Fact {
  v1::Figure figure = v1::FIGURE_UNSPECIFIED;
  std::string_view kind;  // Only of triggers.
  std::string_view source;
  uint32_t stacks = kAnyStacks;
  uint32_t turn = 0;
  std::optional<Seat> seat;
  bool won = false;  // Of the seat.
  int64_t stage =
      0;  // An offer's; or for SEATS, the last at which the seat had an offer or a gain.
  Decimal value;
  int64_t owner = -1;  // The seat whose trigger it is, if any.
};

// The seat whose effect it is: the one that it names, or else `actor`, whose turn set it off. With
// neither it is -1.
int64_t SeatOfEffect(const Effect& effect, std::optional<Seat> actor);

// How one match is counted.
struct CountingOptions {
  uint32_t seats = 0;
  SeatSet counted = AllSeats(limits::kSeats);  // Only these seats' facts are emitted.

  // As the summaries of release 0.1.0 counted it, so that it can be taken out of those: 500 names,
  // seat 0 for an effect that names none, and the most stacks of any seat.
  bool legacy = false;

  std::vector<Decimal> metric;  // Each seat's score or rank. Empty, only wins are counted.
  bool pairs = true;
};

// Finds the facts in one match's effects. It emits all but STARTED_WITHOUT and those of pairs,
// which follow from the others.
class FactExtractor {
 public:
  using Emit = std::function<void(const Fact&)>;

  FactExtractor(const CountingOptions& counting, Emit emit)
      : counting_(counting), emit_(std::move(emit)), reached_(counting.seats) {}

  // Takes effects in order, from those of turn 0, and emits their triggers.
  void Add(std::span<const Effect> effects, uint32_t turn, std::optional<Seat> actor);

  // Emits the rest, which needs the outcome.
  void Finish(std::span<const Seat> winners);

 private:
  struct Offer {
    uint32_t stacks = 0;  // What taking it gives.
    uint32_t turn = 0;
    bool picked = false;
  };

  // One seat's history with one source.
  struct Holder {
    uint32_t stacks = 0;
    uint32_t starting_stacks = 0;
    uint32_t starting_turn = 0;
    std::map<uint32_t, uint32_t> first_turns;  // By stacks held.
    std::map<int64_t, Offer> offers;           // By stage.
  };

  // One name's use as a source.
  struct Source {
    std::map<Seat, Holder> holders;
    std::set<std::pair<const void*, uint32_t>> triggered;  // The kind's entry, and stacks.
  };
  using Names = std::map<std::string, Source, std::less<>>;

  Names::value_type& Entry(std::string_view name);
  bool Counts(int64_t seat) const;
  int64_t OwnerOf(const Effect& effect, const Source& source) const;
  void AddTrigger(const Effect& effect, Names::value_type& source);
  void AddHolding(const Effect& effect, Source& source);
  void EmitHoldings(const Names::value_type& source, std::span<const Seat> winners) const;
  void EmitWithStacks(Fact fact, uint32_t stacks) const;

  CountingOptions counting_;
  Emit emit_;
  std::vector<int64_t> reached_;  // Stages, by seat.
  uint32_t turn_ = 0;
  std::optional<Seat> actor_;
  Names names_;
};

}  // namespace scoresheet
