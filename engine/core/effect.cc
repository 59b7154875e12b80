#include "engine/core/effect.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/core/limits.h"
#include "scoresheet/v1/event.pb.h"

namespace scoresheet {
namespace {

template <typename T>
const T* FindDetail(const Effect& effect, std::string_view name) {
  for (const Detail& detail : effect.details) {
    if (detail.name == name) return std::get_if<T>(&detail.value);
  }
  return nullptr;
}

// As near as an int64_t can be.
int64_t Nearest(double number) {
  constexpr double kLargest = 0x1p63 - 1024;
  return std::llround(std::clamp(number, -kLargest, kLargest));
}

bool IsWhole(double number) { return static_cast<double>(Nearest(number)) == number; }

}  // namespace

Detail::Detail(std::string_view name, double number) : name(name), value(number) {
  if (IsWhole(number)) value = Nearest(number);
}

v1::Detail Detail::ToProto() const {
  v1::Detail detail;
  detail.set_name(name);
  if (const auto* number = std::get_if<int64_t>(&value)) detail.set_number(*number);
  if (const auto* text = std::get_if<std::string>(&value)) detail.set_text(*text);
  if (const auto* flag = std::get_if<bool>(&value)) detail.set_flag(*flag);
  if (const auto* fraction = std::get_if<double>(&value)) detail.set_fraction(*fraction);
  return detail;
}

void Effect::SetValue(double number) {
  value = Nearest(number);
  fractional_value = IsWhole(number) ? std::nullopt : std::optional(number);
}

int64_t Effect::Number(std::string_view name) const {
  const auto* number = FindDetail<int64_t>(*this, name);
  return number != nullptr ? *number : 0;
}

std::string_view Effect::Text(std::string_view name) const {
  const auto* words = FindDetail<std::string>(*this, name);
  return words != nullptr ? *words : std::string_view();
}

bool Effect::Flag(std::string_view name) const {
  const auto* flag = FindDetail<bool>(*this, name);
  return flag != nullptr && *flag;
}

std::string Effect::ToString() const {
  std::string line = fmt::format("{} {} -> {} ", kind, source, target);
  line += fractional_value ? fmt::format("{}", *fractional_value) : std::to_string(value);
  for (const Detail& detail : details) {
    std::visit([&](const auto& fact) { line += fmt::format(" {}={}", detail.name, fact); },
               detail.value);
  }
  return line;
}

size_t Effect::Bytes() const {
  constexpr size_t kOverhead = 32;
  size_t bytes = kOverhead + kind.size() + source.size() + target.size() + text.size();
  for (const Detail& detail : details) {
    const auto* words = std::get_if<std::string>(&detail.value);
    bytes += kOverhead + detail.name.size() + (words != nullptr ? words->size() : 0);
  }
  return bytes;
}

void CutToLimit(std::vector<Effect>& effects, size_t first) {
  const std::span step = std::span(effects).subspan(first);
  const auto count_fitting = [step] {
    size_t count = 0;
    for (size_t bytes = 0; count < step.size(); ++count) {
      bytes += step[count].Bytes();
      if (bytes > limits::kEffectBytesPerEvent) break;
    }
    return count;
  };
  if (count_fitting() == step.size()) return;
  // Without its retraction, an undone turn would count in the figures.
  std::stable_partition(step.begin(), step.end(), [](const Effect& e) { return e.retracts != 0; });
  const size_t kept = count_fitting();
  const std::string reason =
      fmt::format("one event's effects may have at most {} bytes", limits::kEffectBytesPerEvent);
  Effect cut{.kind = effect_kind::kEffectsCut,
             .source = "limits",
             .value = static_cast<int64_t>(step.size() - kept),
             .details = {{"reason", std::string_view{reason}}}};
  effects.resize(first + kept);
  effects.push_back(std::move(cut));
}

Effect HoldingEffect(std::string_view kind, std::string_view relic, Seat seat, int64_t stage,
                     int64_t stacks, Audience audience) {
  return {.kind = std::string(kind),
          .source = std::string(relic),
          .target = fmt::format("seat {}", seat),
          .value = stacks,
          .details = {{"seat", seat}, {"stage", stage}, {"stacks", stacks}},
          .audience = audience};
}

}  // namespace scoresheet
