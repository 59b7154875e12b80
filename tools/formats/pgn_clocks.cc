#include "tools/formats/pgn_clocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace scoresheet::formats {
namespace {

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

struct ClockTime {
  uint32_t ms = 0;
  int fields = 1;
  bool fraction = false;
};

// Reads "1:30:57.25". Hours and minutes may be left out.
std::optional<ClockTime> ParseClock(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  ClockTime time;
  uint64_t ms = 0;
  // Some programs wrap a line at a colon.
  const auto after_spaces = [&] { return std::find_if_not(at, end, absl::ascii_isspace); };
  for (;; ++time.fields, ++at) {
    uint32_t field = 0;
    const auto [next, error] = std::from_chars(after_spaces(), end, field);
    if (error != std::errc() || time.fields > 3) return std::nullopt;
    ms = ms * 60 + uint64_t{field} * 1000;
    at = next;
    at = after_spaces();
    if (at == end || *at != ':') break;
  }
  time.fraction = at != end && (*at == '.' || *at == ',');
  if (time.fraction) {
    for (uint64_t unit = 100; ++at != end && absl::ascii_isdigit(*at); unit /= 10) {
      ms += unit * (*at - '0');
    }
  }
  if (at != end || ms > std::numeric_limits<uint32_t>::max()) return std::nullopt;
  time.ms = static_cast<uint32_t>(ms);
  return time;
}

struct TimeControl {
  double start_s = 0;  // On each clock at first.
  double total_s = 0;  // Of all periods and increments.
};

// Reads the like of "5400+30" and "40/7200:1800".
std::optional<TimeControl> ParseTimeControl(std::string_view tag, size_t half_moves) {
  TimeControl control;
  for (absl::string_view period : absl::StrSplit(absl::string_view(tag.data(), tag.size()), ':')) {
    period.remove_prefix(period.find('/') + 1);
    const size_t plus = period.find('+');
    uint32_t seconds = 0;
    double increment = 0;
    if (!absl::SimpleAtoi(period.substr(0, plus), &seconds) ||
        (plus != absl::string_view::npos &&
         !absl::SimpleAtod(period.substr(plus + 1), &increment))) {
      return std::nullopt;
    }
    if (control.start_s == 0) control.start_s = seconds;
    control.total_s += seconds + increment * static_cast<double>(half_moves + 1) / 2;
  }
  if (control.start_s == 0) return std::nullopt;
  return control;
}

}  // namespace

bool PgnClocks::Read(std::string_view comment, size_t index, chess::v1::Action& action) {
  constexpr size_t kNameBytes = std::string_view("[%clk").size();
  bool only_clocks = true;
  while (true) {
    const size_t open = comment.find("[%");
    const size_t close = comment.find(']', open);
    if (close == std::string_view::npos) break;
    const std::string_view command = comment.substr(open, close - open);
    const bool elapsed = command.starts_with("[%emt");
    std::optional<ClockTime> time;
    if (elapsed || command.starts_with("[%clk"))
      time = ParseClock(Trim(command.substr(kNameBytes)));
    only_clocks &= time && Trim(comment.substr(0, open)).empty();
    comment.remove_prefix(close + 1);
    if (!time) continue;

    if (elapsed) {
      action.set_elapsed_ms(time->ms);
    } else {
      action.set_clock_ms(time->ms);
    }
    if (time->fields == 2 && !time->fraction) {
      short_times_.push_back({index, elapsed, time->ms});
    } else if (time->fields > 1) {
      shows_seconds_ = true;
    }
  }
  return only_clocks && Trim(comment).empty();
}

PgnClocks::Unit PgnClocks::UnitOf(std::string_view time_control, size_t half_moves) const {
  constexpr double kDaySeconds = 86'400;
  constexpr size_t kOpeningHalfMoves = 10;
  const auto seconds_as_hours = [](const ShortTime& time) { return time.ms / 1000.0 * 60; };
  const std::optional<TimeControl> control = ParseTimeControl(time_control, half_moves);

  // Twice the total, since a last period may repeat.
  const double longest_s = std::min<double>(control ? 2 * control->total_s : kDaySeconds,
                                            std::numeric_limits<uint32_t>::max() / 1000.0);
  const bool hours_fit = std::ranges::all_of(
      short_times_, [&](const ShortTime& time) { return seconds_as_hours(time) <= longest_s; });

  // In the opening, a clock still shows most of its time.
  const auto first = std::ranges::find(short_times_, false, &ShortTime::elapsed);
  if (control && first != short_times_.end() && first->index < kOpeningHalfMoves &&
      seconds_as_hours(*first) >= control->start_s / 2 && seconds_as_hours(*first) <= longest_s) {
    // Some clocks change to minutes and seconds as they run down.
    return hours_fit ? Unit::kHours : Unit::kUnknown;
  }
  return !hours_fit || shows_seconds_ ? Unit::kMinutes : Unit::kUnknown;
}

bool PgnClocks::Settle(std::string_view time_control, v1::ImportedMatch& match) const {
  if (short_times_.empty()) return true;
  const size_t half_moves = match.events_size();
  const Unit unit = UnitOf(time_control, half_moves);
  if (unit == Unit::kMinutes) return true;
  for (const ShortTime& time : short_times_) {
    if (time.index >= half_moves) continue;
    v1::NewEvent& event = *match.mutable_events(static_cast<int>(time.index));
    chess::v1::Action action;
    action.ParseFromString(event.action().proto());
    if (time.elapsed) {
      action.clear_elapsed_ms();
      if (unit == Unit::kHours) action.set_elapsed_ms(60 * time.ms);
    } else {
      action.clear_clock_ms();
      if (unit == Unit::kHours) action.set_clock_ms(60 * time.ms);
    }
    event.mutable_action()->set_proto(action.SerializeAsString());
  }
  return unit == Unit::kHours;
}

std::string ClockText(uint32_t ms) {
  const uint32_t seconds = ms / 1000;
  std::string text = fmt::format("{}:{:02}:{:02}.{:03}", seconds / 3600, seconds / 60 % 60,
                                 seconds % 60, ms % 1000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace scoresheet::formats
