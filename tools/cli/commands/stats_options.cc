#include "tools/cli/commands/stats_options.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

namespace scoresheet::cli {
namespace {

std::string Trimmed(const std::string& text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

absl::Status AddCondition(const std::string& word, v1::StatsScope& scope) {
  using Test = v1::Condition;
  constexpr std::pair<std::string_view, Test::Operator> kOperators[] = {
      {"!=", Test::OPERATOR_NOT_EQUAL}, {"<=", Test::OPERATOR_AT_MOST},
      {">=", Test::OPERATOR_AT_LEAST},  {"==", Test::OPERATOR_UNSPECIFIED},
      {"<", Test::OPERATOR_LESS},       {">", Test::OPERATOR_GREATER},
      {"=", Test::OPERATOR_UNSPECIFIED}};
  const size_t at = std::min(word.find_first_of("!<=>"), word.size());
  const auto* const sign = std::ranges::find_if(
      kOperators, [&](const auto& entry) { return word.substr(at).starts_with(entry.first); });
  const auto is_sign = [&](size_t i) { return word.find_first_of("<=>", i) == i; };
  if (sign == std::end(kOperators) || is_sign(at + sign->first.size())) {
    return CouldNotRun(fmt::format(
        "--where: expected a field, one of = != < <= > >=, and a value, found {}", Quote(word)));
  }
  const auto add = [&](Test::Operator op, const std::string& value) {
    Test& test = *scope.add_where();
    test.set_field(Trimmed(word.substr(0, at)));
    test.set_op(op);
    test.set_value(value);
  };
  const std::string value = Trimmed(word.substr(at + sign->first.size()));
  // An unset variable must not choose other matches in silence.
  if (value.empty()) {
    return CouldNotRun(fmt::format("--where: {} has no value; for an absent field, write {}",
                                   Quote(word), kAbsentValue));
  }
  const size_t dots = value.find("..");
  const std::string from = value.substr(0, dots);
  const std::string to = dots == std::string::npos ? "" : value.substr(dots + 2);
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  if (sign->second != Test::OPERATOR_UNSPECIFIED || dots == std::string::npos || value == ".." ||
      !(from.empty() || absl::SimpleAtod(from, &least)) ||
      !(to.empty() || absl::SimpleAtod(to, &most))) {
    add(sign->second, value == kAbsentValue ? "" : value);
    return absl::OkStatus();
  }
  if (most < least)
    return CouldNotRun(fmt::format("--where: {} ends before it begins", Quote(value)));
  if (!from.empty()) add(Test::OPERATOR_AT_LEAST, from);
  if (!to.empty()) add(Test::OPERATOR_AT_MOST, to);
  return absl::OkStatus();
}

}  // namespace

void WhereOption::Declare(Arguments& arguments) {
  arguments.Texts("--where TEST", words_,
                  "Such as 'setup.ascension>=15', seat.class=knight or label.level=10..19");
}

absl::Status WhereOption::AddTo(v1::StatsScope& scope) const {
  for (const std::string& word : words_) RETURN_IF_ERROR(AddCondition(word, scope));
  return absl::OkStatus();
}

void ScopeOptions::Declare(Arguments& arguments) {
  matches_.Declare(arguments);
  arguments.Require("--game");
  arguments.Text("--source S", *scope_.mutable_source(), "Only this source, such as a relic's id");
  arguments.Text("--kind K", *scope_.mutable_kind(),
                 "The kind of effect that is a trigger; by default, relic_effect");
  arguments.Number("--stacks N", stacks_, 1, "Only what happened at this many stacks");
  arguments.Path("--profile FILE", profile_path_,
                 "Only matches under this profile: JSON, what differs from the default");
  arguments.Text("--profile-id ID", profile_id_, "The same, by an id that `stats` shows");
  arguments.Exclude("--profile", "--profile-id");
  arguments.Switch("--bots", bots_, "Only matches that bots played");
  arguments.Switch("--no-bots", no_bots_, "Only the others");
  arguments.Exclude("--bots", "--no-bots");
  arguments.Text("--first-day DAY", *scope_.mutable_first_day(),
                 "Only matches that ended on this day or later: YYYY-MM-DD, in UTC");
  arguments.Text("--last-day DAY", *scope_.mutable_last_day(), "Or on this day or earlier");
  where_.Declare(arguments);
  arguments.Choice("--metric M", metric_, {"win", "score", "rank"},
                   "How well a seat did; by default, win");
}

absl::StatusOr<v1::StatsScope> ScopeOptions::Scope() const {
  v1::StatsScope scope = scope_;
  RETURN_IF_ERROR(where_.AddTo(scope));
  scope.set_metric(metric_ == "score"  ? v1::METRIC_SCORE
                   : metric_ == "rank" ? v1::METRIC_RANK
                                       : v1::METRIC_WIN);
  scope.set_stacks(stacks_.value_or(0));
  if (bots_ || no_bots_) scope.set_bots(bots_);
  if (!profile_id_.empty()) scope.set_profile_id(profile_id_);
  if (!profile_path_.empty()) {
    ASSIGN_OR_RETURN(*scope.mutable_profile(), ReadPayloadFile(profile_path_));
  }
  return scope;
}

}  // namespace scoresheet::cli
