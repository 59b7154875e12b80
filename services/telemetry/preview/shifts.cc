#include "services/telemetry/preview/shifts.h"

#include <algorithm>
#include <cmath>

#include "services/telemetry/facts.h"

namespace scoresheet {

void SourceShifts::Totals::Add(const Totals& other) {
  triggers += other.triggers;
  total_value += other.total_value;
  matches += other.matches;
}

v1::SourceShift::Figures SourceShifts::Totals::ToProto() const {
  v1::SourceShift::Figures figures;
  figures.set_triggers(triggers);
  figures.set_total_value(PresentExactly(total_value, "total_value", figures));
  figures.set_matches_triggered(matches);
  return figures;
}

double SourceShifts::Sides::Distance() const {
  const auto apart = [](double a, double b) { return std::abs(a - b); };
  return apart(before.total_value.ToDouble(), after.total_value.ToDouble()) +
         apart(before.triggers, after.triggers);
}

SourceShifts::Sides& SourceShifts::Find(const Key& key) {
  constexpr size_t kMaxSources = 10'000;
  if (sources_.size() < kMaxSources || sources_.contains(key)) return sources_[key];
  return sources_[Key(kOtherName, kOtherName)];
}

void SourceShifts::CountSide(std::span<const Effect> effects, Totals Sides::*side) {
  for (const Effect& effect : effects) {
    Totals& figures = Find(Key(ShortName(effect.source), ShortName(effect.kind))).*side;
    figures.Add({.triggers = 1, .total_value = Decimal::ValueOf(effect)});
    figures.matches = 1;
  }
}

void SourceShifts::Count(std::span<const Effect> recorded, std::span<const Effect> patched) {
  CountSide(recorded, &Sides::before);
  CountSide(patched, &Sides::after);
}

void SourceShifts::Add(const SourceShifts& other, const v1::StatsScope& scope) {
  const auto passes = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || name == ShortName(wanted);
  };
  for (const auto& [key, added] : other.sources_) {
    if (!passes(scope.source(), key.first) || !passes(scope.kind(), key.second)) continue;
    Sides& sides = Find(key);
    sides.before.Add(added.before);
    sides.after.Add(added.after);
  }
}

std::vector<v1::SourceShift> SourceShifts::Moved() const {
  std::vector<const std::pair<const Key, Sides>*> changed;
  for (const auto& entry : sources_) {
    if (entry.second.before != entry.second.after) changed.push_back(&entry);
  }
  std::ranges::stable_sort(changed, {}, [](const auto* entry) {
    return std::pair(entry->first.second != effect_kind::kRelic, -entry->second.Distance());
  });
  std::vector<v1::SourceShift> moved;
  for (const auto* entry : changed) {
    const auto& [key, sides] = *entry;
    v1::SourceShift& shift = moved.emplace_back();
    shift.set_source(key.first);
    shift.set_kind(key.second);
    *shift.mutable_before() = sides.before.ToProto();
    *shift.mutable_after() = sides.after.ToProto();
  }
  return moved;
}

}  // namespace scoresheet
