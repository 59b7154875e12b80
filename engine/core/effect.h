#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/core/viewer.h"

namespace scoresheet {

namespace v1 {
class Detail;
}

// One named attribute of an effect: {"stacks", 2}, {"reason", "cooldown"}, {"crit", true}.
struct Detail {
  Detail(std::string_view name, std::integral auto number)
      : name(name), value(static_cast<int64_t>(number)) {}
  Detail(std::string_view name, double number);  // A whole one is kept as an integer.
  Detail(std::string_view name, bool flag) : name(name), value(flag) {}
  Detail(std::string_view name, std::string_view text) : name(name), value(std::string(text)) {}
  Detail(std::string_view name, const char* text) : name(name), value(std::string(text)) {}

  v1::Detail ToProto() const;

  std::string name;
  std::variant<int64_t, std::string, bool, double> value;
};

// What one rule did. Effects are derived data: a fold makes them again, identically, on request.
struct Effect {
  std::string kind;
  std::string source;
  std::string target;
  int64_t value = 0;
  std::vector<Detail> details;
  Audience audience;
  bool reported = false;  // A client said that it happened: no rule derived it.

  std::optional<Seat> seat;                // Whose effect it is.
  std::string text;                        // Its line for people.
  std::optional<double> fractional_value;  // If it is not whole; `value` is then the nearest.
  uint32_t retracts = 0;                   // Set by Context::Retract alone.

  void SetValue(double number);  // It must be finite.
  double Value() const { return fractional_value.value_or(static_cast<double>(value)); }

  // The detail of that name and type; 0, empty or false if there is none.
  int64_t Number(std::string_view name) const;
  std::string_view Text(std::string_view name) const;
  bool Flag(std::string_view name) const;

  // Its fields on one line: `damage ogre -> ada 250 raw=250 absorbed=0`.
  std::string ToString() const;

  // What it counts for against the limit: at least its size as text, or in the API.
  size_t Bytes() const;
};

// The kinds that mean the same in every game, so that one query serves them all.
namespace effect_kind {

// A relic, rune, modifier or the like acted. The source is its id.
inline constexpr char kRelic[] = "relic_effect";

// One that is held had its chance, and did not act, for the `reason` in the details.
inline constexpr char kRelicBlocked[] = "relic_blocked";

// A seat was offered, gained or lost a relic or the like. The source is its id, the target is
// "seat N", and the details hold `seat`, `stage` (0 at the start) and the `stacks` held afterwards.
inline constexpr char kOffered[] = "offered";
inline constexpr char kGained[] = "gained";
inline constexpr char kLost[] = "lost";

// The fold applied an approved profile swap, or the game dropped it, for the `reason` in the
// details.
inline constexpr char kSwapApplied[] = "swap_applied";
inline constexpr char kSwapDropped[] = "swap_dropped";

// The rules called Context::Eliminate or Context::Retract.
inline constexpr char kEliminated[] = "eliminated";
inline constexpr char kRetracted[] = "retracted";

// The step's effects passed their limit here. The value is how many were left out.
inline constexpr char kEffectsCut[] = "effects_cut";

}  // namespace effect_kind

// Holds the effects from index `first` on, which are one step's, to their limit. They are cut and
// not refused because an event is admitted with effects off, when nothing knows their size.
void CutToLimit(std::vector<Effect>& effects, size_t first);

// An `offered`, `gained` or `lost` effect.
Effect HoldingEffect(std::string_view kind, std::string_view relic, Seat seat, int64_t stage,
                     int64_t stacks, Audience audience);

}  // namespace scoresheet
