#include "services/preview/shifts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "engine/core/limits.h"

namespace scoresheet {
namespace {

double Distance(const v1::SourceShift& shift) {
  const auto apart = [](double a, double b) { return std::abs(a - b); };
  return apart(shift.before().total_value(), shift.after().total_value()) +
         apart(shift.before().triggers(), shift.after().triggers());
}

}  // namespace

void SourceShifts::Figures::Add(const Figures& other) {
  using Range = std::numeric_limits<int64_t>;
  triggers += other.triggers;
  matches += other.matches;
  if (__builtin_add_overflow(total_value, other.total_value, &total_value)) {
    total_value = other.total_value > 0 ? Range::max() : Range::min();
  }
}

v1::SourceShift::Figures SourceShifts::Figures::ToProto() const {
  v1::SourceShift::Figures figures;
  figures.set_triggers(triggers);
  figures.set_total_value(total_value);
  figures.set_matches_triggered(matches);
  return figures;
}

SourceShifts::Sides* SourceShifts::Find(const Key& key) {
  constexpr size_t kMostSources = 10'000;
  if (const auto found = sources_.find(key); found != sources_.end()) return &found->second;
  const bool fits = key.first.size() + key.second.size() <= 2 * limits::kNameBytes;
  return fits && sources_.size() < kMostSources ? &sources_[key] : nullptr;
}

void SourceShifts::CountSide(std::span<const Effect> effects, Figures Sides::*side) {
  for (const Effect& effect : effects) {
    Sides* sides = Find({effect.source, effect.kind});
    if (sides == nullptr) continue;
    Figures& figures = sides->*side;
    figures.Add({.triggers = 1, .total_value = effect.value});
    figures.matches = 1;
  }
}

void SourceShifts::Count(std::span<const Effect> recorded, std::span<const Effect> patched) {
  CountSide(recorded, &Sides::before);
  CountSide(patched, &Sides::after);
}

void SourceShifts::Add(const SourceShifts& other) {
  for (const auto& [key, added] : other.sources_) {
    Sides* sides = Find(key);
    if (sides == nullptr) continue;
    sides->before.Add(added.before);
    sides->after.Add(added.after);
  }
}

std::vector<v1::SourceShift> SourceShifts::Moved() const {
  std::vector<v1::SourceShift> moved;
  for (const auto& [key, sides] : sources_) {
    if (sides.before == sides.after) continue;
    v1::SourceShift& shift = moved.emplace_back();
    shift.set_source(key.first);
    shift.set_kind(key.second);
    *shift.mutable_before() = sides.before.ToProto();
    *shift.mutable_after() = sides.after.ToProto();
  }
  std::ranges::sort(moved, {}, [](const v1::SourceShift& shift) {
    return std::tuple(shift.kind() != effect_kind::kRelic, -Distance(shift), shift.source(),
                      shift.kind());
  });
  return moved;
}

}  // namespace scoresheet
