#include "services/telemetry/preview/shifts.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "services/telemetry/exact_total.h"
#include "services/telemetry/facts.h"

namespace scoresheet {
namespace {

double Distance(const v1::SourceShift& shift) {
  const auto apart = [](double a, double b) { return std::abs(a - b); };
  return apart(shift.before().total_value(), shift.after().total_value()) +
         apart(shift.before().triggers(), shift.after().triggers());
}

}  // namespace

void SourceShifts::Totals::Add(const Totals& other) {
  triggers += other.triggers;
  total_value += other.total_value;
  matches += other.matches;
}

v1::SourceShift::Figures SourceShifts::Totals::ToProto() const {
  v1::SourceShift::Figures figures;
  figures.set_triggers(triggers);
  figures.set_total_value(SaturateTotal(total_value, "total_value", figures));
  figures.set_matches_triggered(matches);
  return figures;
}

SourceShifts::Sides& SourceShifts::Find(const Key& key) {
  constexpr size_t kMaxSources = 10'000;
  if (sources_.size() < kMaxSources || sources_.contains(key)) return sources_[key];
  return sources_[Key(kOtherName, kOtherName)];
}

void SourceShifts::CountSide(std::span<const Effect> effects, Totals Sides::*side) {
  for (const Effect& effect : effects) {
    Totals& figures = Find(Key(ShortName(effect.source), ShortName(effect.kind))).*side;
    figures.Add({.triggers = 1, .total_value = effect.value});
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
