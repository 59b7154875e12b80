#include "services/telemetry/summaries/match_fields.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <nlohmann/json.hpp>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "services/base/canonical_json.h"
#include "services/matches/search_key.h"
#include "services/telemetry/facts.h"

namespace scoresheet {
namespace {

using WideNumber = long double;  // NOLINT(google-runtime-float): it holds every 64-bit integer.

std::optional<WideNumber> NumberIn(const std::string& text) {
  if (int64_t whole = 0; absl::SimpleAtoi(text, &whole)) return whole;
  if (double number = 0; absl::SimpleAtod(text, &number) && std::isfinite(number)) return number;
  return std::nullopt;
}

}  // namespace

absl::StatusOr<FieldName> FieldName::Parse(std::string_view where, const std::string& text) {
  const size_t dot = text.find('.');
  const std::string kind = text.substr(0, dot);
  FieldName field;
  field.text_ = text;
  field.key_ = dot == std::string::npos ? "" : text.substr(dot + 1);
  if (field.key_.empty() || text.size() > kNameBytes ||
      (kind != "label" && kind != "seat" && kind != "setup")) {
    return Invalid(
        "{}: expected label.NAME, seat.NAME or setup.PATH, of at most {} bytes, found {}", where,
        kNameBytes, Quote(text));
  }
  if (kind == "seat") field.kind_ = Kind::kSeat;
  if (kind == "setup") {
    field.kind_ = Kind::kSetup;
    field.key_ =
        "/" + absl::StrReplaceAll(field.key_,
                                  {{"~", "~0"}, {"/", "~1"}, {".", "/"}, {"[", "/"}, {"]", ""}});
  }
  return field;
}

std::string FieldName::KeyFor(Seat seat) const {
  return kind_ == Kind::kSeat ? fmt::format("seat{}.{}", seat, key_) : key_;
}

bool SeesPrivateLabel(const v1::StatsScope& scope, const std::string& label) {
  return !scope.has_label_access() ||
         std::ranges::count(scope.label_access().private_labels(), label) > 0;
}

absl::StatusOr<std::string> MatchFields::ValueOf(const FieldName& field, Seat seat) {
  const std::string key = field.KeyFor(seat);
  ASSIGN_OR_RETURN(const std::string value,
                   field.kind() == FieldName::Kind::kSetup ? SetupAt(key) : Label(key));
  return std::string(ShortName(value));
}

absl::StatusOr<std::string> MatchFields::Label(const std::string& name) {
  if (!identities_) {
    ASSIGN_OR_RETURN(identities_, repository_.IdentitiesOf(match_));
  }
  for (const storage::v1::Identity& identity : identities_->entries()) {
    if (identity.label() != name) continue;
    if (identity.is_public() || SeesPrivateLabel(scope_, name))
      return std::string(SearchKey(identity.value()));
  }
  return "";
}

absl::StatusOr<std::string> MatchFields::SetupAt(const std::string& pointer) {
  if (!setup_) {
    ASSIGN_OR_RETURN(const Terms terms, repository_.TermsOf(match_));
    const auto setup = ParseMessage(*terms.ruleset->info().setup, terms.setup);
    auto json = setup.ok() ? ParseJson(ToJson(**setup)) : setup.status();
    if (!json.ok()) return Damaged("the setup of match {} does not decode", Quote(match_.id));
    setup_ = std::make_shared<const nlohmann::json>(*std::move(json));
  }
  try {
    const nlohmann::json& value = setup_->at(nlohmann::json::json_pointer(pointer));
    if (value.is_null()) return "";
    return value.is_string() ? value.get<std::string>() : CanonicalJson(value);
  } catch (const nlohmann::json::exception&) {
    return "";  // The path leads nowhere.
  }
}

bool Passes(const FieldName& field, const std::string& value, const v1::Condition& condition) {
  const std::string bound(ShortName(condition.value()));
  const std::optional<WideNumber> number = NumberIn(value);
  const std::optional<WideNumber> bound_number = NumberIn(bound);
  std::partial_ordering order = std::partial_ordering::unordered;
  if (number && bound_number) order = *number <=> *bound_number;
  if (!number && !bound_number && !value.empty()) order = value <=> bound;
  // A label is text, so the builds "1.10" and "1.1" differ.
  const bool equal =
      value == bound || (field.kind() == FieldName::Kind::kSetup && std::is_eq(order));
  switch (condition.op()) {
    case v1::Condition::OPERATOR_NOT_EQUAL:
      return !equal;
    case v1::Condition::OPERATOR_LESS:
      return std::is_lt(order);
    case v1::Condition::OPERATOR_AT_MOST:
      return std::is_lteq(order);
    case v1::Condition::OPERATOR_GREATER:
      return std::is_gt(order);
    case v1::Condition::OPERATOR_AT_LEAST:
      return std::is_gteq(order);
    default:
      return equal;
  }
}

bool ValueBefore(const std::string& a, const std::string& b) {
  const auto key = [](const std::string& text) {
    const std::optional<WideNumber> number = NumberIn(text);
    return std::tuple(text.empty(), !number, number.value_or(0), std::string_view(text));
  };
  return key(a) < key(b);
}

}  // namespace scoresheet
