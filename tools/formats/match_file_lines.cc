#include "tools/formats/match_file_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/time/time.h"
#include "engine/core/hash.h"
#include "engine/core/json.h"
#include "engine/core/status.h"

namespace scoresheet::formats {
namespace {

using Json = nlohmann::json;
using Names = std::span<const std::string_view>;

constexpr std::string_view kOpeningFields[] = {
    "game",   "match",         "version",   "seats",    "players", "labels",
    "setup",  "profile",       "seed",      "raw_seed", "swaps",   "solo",
    "reveal", "public_labels", "simulated", "parent",   "voided",  "at",
    "expect", "challenge",     "result",    "from_pgn"};
constexpr std::string_view kMarkFields[] = {"simulated", "parent",    "voided",
                                            "expect",    "challenge", "result"};
constexpr std::string_view kEventFields[] = {"seat",    "sender",  "at",          "action",
                                             "propose", "approve", "reject",      "lapse",
                                             "end",     "timer",   "client_hash", "client_view"};
constexpr std::string_view kBodyFields[] = {"action", "propose", "approve", "reject",
                                            "lapse",  "end",     "timer"};
constexpr std::string_view kProposalFields[] = {"profile"};
constexpr std::string_view kReportLineFields[] = {"seat", "sender", "report"};
constexpr std::string_view kReportFields[] = {"turn", "hash", "view"};

absl::Status CheckFields(const Json& object, std::string_view what, Names known) {
  if (!object.is_object()) return Invalid("{} must be a JSON object", what);
  for (auto field = object.begin(); field != object.end(); ++field) {
    if (std::ranges::find(known, field.key()) == known.end()) {
      return Invalid("unknown field {}; {} has {}", Quote(field.key()), what,
                     fmt::join(known, ", "));
    }
  }
  return absl::OkStatus();
}

bool HasAny(const Json& object, Names names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return object.contains(name); });
}

// Removes a field that protobuf's mapping would read otherwise. Null if there is none.
Json TakeField(Json& object, std::string_view name) {
  const auto field = object.find(name);
  if (field == object.end()) return nullptr;
  Json value = std::move(*field);
  object.erase(field);
  return value;
}

std::string Shown(const Json& value) {
  return Quote(value.is_string() ? value.get<std::string>() : value.dump());
}

absl::StatusOr<std::string> ReadRawSeed(const Json& value) {
  const std::string hex = value.is_string() ? value.get<std::string>() : "";
  if (hex.size() != 2 * sizeof(Bytes32) || !std::ranges::all_of(hex, absl::ascii_isxdigit)) {
    return Invalid("raw_seed: expected 64 hex digits, found {}", Shown(value));
  }
  return absl::HexStringToBytes(hex);
}

absl::Status ReadTime(const Json& value, google::protobuf::Timestamp& at) {
  std::string text = value.is_string() ? value.get<std::string>() : "";
  constexpr size_t kDateBytes = std::string_view("2026-03-01").size();
  if (text.size() > kDateBytes && text[kDateBytes] == ' ')
    text[kDateBytes] = 'T';  // RFC 3339, 5.6.

  absl::Time time;
  const auto year_starts = [](int year) {
    return absl::FromCivil(absl::CivilYear(year), absl::UTCTimeZone());
  };
  if (text.size() <= kDateBytes || text[4] != '-' ||
      !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) || time < year_starts(1) ||
      time >= year_starts(10000)) {
    return Invalid("at: expected a time with its zone, such as \"2026-03-01T10:00:00Z\", found {}",
                   Shown(value));
  }
  const timespec parts = absl::ToTimespec(time);
  at.set_seconds(parts.tv_sec);
  at.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return absl::OkStatus();
}

// Turns a number into its text. Engines with one type of number write 15 as 15.0.
absl::Status NumberToText(Json& value, std::string_view name) {
  if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (std::abs(number) >= 0x1p53) {
      return Invalid("{}: {} may have been rounded; write it as a string", name, value.dump());
    }
    if (number == std::trunc(number)) value = static_cast<int64_t>(number);
  }
  if (value.is_number()) value = value.dump();
  return absl::OkStatus();
}

// The same, but a fraction is left to be refused: it has no one spelling to hash or to name by.
absl::Status WholeNumberToText(Json& value, std::string_view name) {
  const bool fraction = value.is_number_float() && std::fmod(value.get<double>(), 1) != 0;
  return fraction ? absl::OkStatus() : NumberToText(value, name);
}

absl::Status IdentitiesToText(Json& players, Json& labels) {
  // Lua has one empty table for both.
  if (players == Json::object()) players = nullptr;
  if (labels == Json::array()) labels = nullptr;
  for (size_t seat = 0; players.is_array() && seat < players.size(); ++seat) {
    if (players[seat].is_null()) players[seat] = "";
    RETURN_IF_ERROR(WholeNumberToText(players[seat], fmt::format("players[{}]", seat)));
  }
  if (!labels.is_object()) return absl::OkStatus();
  for (auto label = labels.begin(); label != labels.end();) {
    if (label->is_boolean()) *label = label->dump();
    RETURN_IF_ERROR(NumberToText(*label, fmt::format("labels[{}]", Quote(label.key()))));
    label = label->is_null() ? labels.erase(label) : std::next(label);
  }
  return absl::OkStatus();
}

// The API takes a hash and a view as text. A file may give a number and must give an object.
absl::Status ReportToText(Json& object, std::string_view hash_name, std::string_view view_name) {
  if (const auto hash = object.find(hash_name); hash != object.end()) {
    RETURN_IF_ERROR(WholeNumberToText(*hash, hash_name));
  }
  if (const auto view = object.find(view_name); view != object.end() && !view->is_null()) {
    if (!view->is_object()) return Invalid("{} must be a JSON object", view_name);
    *view = view->dump();
  }
  return absl::OkStatus();
}

absl::Status CheckOneBody(const Json& line) {
  const auto bodies = std::ranges::count_if(kBodyFields, [&](std::string_view name) {
    const auto field = line.find(name);
    return field != line.end() && !field->is_null();
  });
  if (bodies == 1) return absl::OkStatus();
  return Invalid("an event needs exactly one of {}", fmt::join(kBodyFields, ", "));
}

}  // namespace

bool OpensMatch(const Json& line) {
  // A doubtful line counts as an event, and so refuses its match rather than cut it short.
  constexpr std::string_view kSignsOfAnOpening[] = {"game", "match", "players", "setup"};
  return HasAny(line, kSignsOfAnOpening) && !HasAny(line, kBodyFields) &&
         (line.contains("game") || !HasAny(line, kEventFields));
}

absl::StatusOr<v1::ImportedMatch> ReadOpeningLine(Json line) {
  RETURN_IF_ERROR(CheckFields(line, "an opening line", kOpeningFields));
  v1::ImportedMatch match;
  Json marks = Json::object();
  for (const std::string_view name : kMarkFields) {
    if (line.contains(name)) marks[std::string(name)] = TakeField(line, name);
  }
  RETURN_IF_ERROR(ReadJson(marks, "match", match));
  if (const Json at = TakeField(line, "at"); !at.is_null()) {
    RETURN_IF_ERROR(ReadTime(at, *match.mutable_at()));
  }

  v1::MatchSpec& spec = *match.mutable_spec();
  if (const Json setup = TakeField(line, "setup"); !setup.is_null()) {
    spec.mutable_setup()->set_json(setup.dump());
  }
  if (const Json profile = TakeField(line, "profile"); !profile.is_null()) {
    spec.mutable_profile()->set_json(profile.dump());
  }
  if (const Json raw_seed = TakeField(line, "raw_seed"); !raw_seed.is_null()) {
    ASSIGN_OR_RETURN(*spec.mutable_raw_seed(), ReadRawSeed(raw_seed));
  }
  for (const char* name : {"match", "version", "seed"}) {
    RETURN_IF_ERROR(WholeNumberToText(line[name], name));
  }
  RETURN_IF_ERROR(IdentitiesToText(line["players"], line["labels"]));
  RETURN_IF_ERROR(ReadJson(line, "match", spec));
  if (spec.game().empty()) return Invalid("an opening line needs a \"game\"");
  return match;
}

absl::StatusOr<v1::NewEvent> ReadEventLine(Json line) {
  RETURN_IF_ERROR(CheckFields(line, "an event", kEventFields));
  RETURN_IF_ERROR(CheckOneBody(line));
  v1::NewEvent event;
  RETURN_IF_ERROR(ReportToText(line, "client_hash", "client_view"));
  if (const Json at = TakeField(line, "at"); !at.is_null()) {
    RETURN_IF_ERROR(ReadTime(at, *event.mutable_at()));
  }
  if (const Json action = TakeField(line, "action"); !action.is_null()) {
    event.mutable_action()->set_json(action.dump());
  }
  if (Json proposal = TakeField(line, "propose"); !proposal.is_null()) {
    RETURN_IF_ERROR(CheckFields(proposal, "a proposal", kProposalFields));
    const Json profile = TakeField(proposal, "profile");
    event.mutable_propose()->mutable_profile()->set_json(profile.is_null() ? "{}" : profile.dump());
  }
  RETURN_IF_ERROR(ReadJson(line, "event", event));
  const v1::EndReason reason = event.end().reason();
  // A message cannot tell `"winners":[]` from no list at all.
  const bool has_default_winners =
      reason == v1::END_REASON_TIMEOUT || reason == v1::END_REASON_ABANDONED ||
      (reason != v1::END_REASON_RESIGNED && event.end().ranks_size() > 0);
  if (has_default_winners && line["end"]["winners"] == Json::array()) {
    event.mutable_end()->set_no_winner(true);
  }
  return event;
}

absl::StatusOr<v1::ViewReport> ReadReportLine(Json line, uint32_t events_before) {
  RETURN_IF_ERROR(CheckFields(line, "a line with a report", kReportLineFields));
  Json body = TakeField(line, "report");
  RETURN_IF_ERROR(CheckFields(body, "a report", kReportFields));
  RETURN_IF_ERROR(ReportToText(body, "hash", "view"));
  v1::NewEvent from;
  RETURN_IF_ERROR(ReadJson(line, "report", from));
  if (from.sender() == v1::SENDER_SERVER) return Invalid("sender: the server makes no reports");

  v1::ViewReport report;
  if (body.value("turn", Json()).is_null()) report.set_after_events(events_before);
  report.set_seat(from.seat());
  report.set_referee(from.sender() == v1::SENDER_REFEREE);
  RETURN_IF_ERROR(ReadJson(body, "report", report));
  return report;
}

}  // namespace scoresheet::formats
