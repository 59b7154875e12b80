#include "services/telemetry/tables/table_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "engine/core/json.h"
#include "google/protobuf/util/time_util.h"

namespace scoresheet {
namespace {

Cell TimeCell(const google::protobuf::Timestamp& time) {
  const int64_t ms = google::protobuf::util::TimeUtil::TimestampToMilliseconds(time);
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%E3S", absl::FromUnixMillis(ms), absl::UTCTimeZone());
}

// The last word of an enum value's name.
Cell WordCell(const std::string& name) {
  return absl::AsciiStrToLower(name.substr(name.rfind('_') + 1));
}

// It begins as "{}".
void AddMember(std::string_view name, std::string_view json, std::string& object) {
  object.pop_back();
  object.append(object.size() > 1 ? "," : "")
      .append(JsonString(name))
      .append(":")
      .append(json)
      .append("}");
}

// Those that begin with `prefix`, without it.
Cell LabelsCell(const v1::Match& match, const std::string& prefix) {
  std::string object = "{}";
  for (const auto& [name, value] :
       std::map<std::string, std::string>(match.labels().begin(), match.labels().end())) {
    if (name.starts_with(prefix)) AddMember(name.substr(prefix.size()), JsonString(value), object);
  }
  return object;
}

Cell DetailsCell(const Effect& effect) {
  std::string object = "{}";
  for (const Detail& detail : effect.details) {
    const auto* text = std::get_if<std::string>(&detail.value);
    const auto plain = [](const auto& value) { return fmt::to_string(value); };
    AddMember(detail.name, text != nullptr ? JsonString(*text) : std::visit(plain, detail.value),
              object);
  }
  return object;
}

Cell WholeDetailCell(const Effect& effect, std::string_view name) {
  for (const Detail& detail : effect.details) {
    const auto* number = std::get_if<int64_t>(&detail.value);
    if (number != nullptr && detail.name == name) return *number;
  }
  return std::nullopt;
}

Cell BodyCell(const v1::Event& event, const google::protobuf::FieldDescriptor* body) {
  if (body == nullptr) return std::nullopt;
  if (event.has_action()) return event.action().json();
  if (event.has_propose()) return event.propose().profile().json();
  return ToJson(event.GetReflection()->GetMessage(event, body));
}

}  // namespace

Record MatchRow(const v1::Match& match, const Partition& partition, bool counted) {
  return {{"match", match.match()},
          {"game", match.game()},
          {"version", match.version()},
          {"profile_id", partition.profile_id},
          {"origin", WordCell(v1::Origin_Name(match.origin()))},
          {"day", partition.day},
          {"created_at", TimeCell(match.created_at())},
          {"seats", match.seats()},
          {"turns", match.turns()},
          {"finished", match.finished()},
          {"voided", match.voided()},
          {"counted", counted},
          {"end_reason",
           CellIf(match.finished(), WordCell(v1::EndReason_Name(match.outcome().reason())))},
          {"end_detail", match.outcome().detail()},
          {"labels", LabelsCell(match, "")},
          {"setup", match.setup().json()}};
}

Record SeatRow(const v1::Match& match, int seat) {
  const v1::Outcome& outcome = match.outcome();
  const bool named = seat < match.players_size() && !match.players(seat).empty();
  const bool won = std::ranges::count(outcome.winners(), static_cast<Seat>(seat)) > 0;
  return {{"match", match.match()},
          {"seat", seat},
          {"player", named ? Cell(match.players(seat)) : std::nullopt},
          {"won", CellIf(match.finished(), won)},
          {"rank", seat < outcome.ranks_size() ? Cell(outcome.ranks(seat)) : std::nullopt},
          {"score", seat < outcome.scores_size() ? Cell::Real(fmt::to_string(outcome.scores(seat)))
                                                 : std::nullopt},
          {"labels", LabelsCell(match, fmt::format("seat{}.", seat))}};
}

Record EventRow(const std::string& match, const v1::Event& event) {
  const auto* const body = v1::Event::descriptor()->FindFieldByNumber(event.body_case());
  return {{"match", match},
          {"sequence", event.sequence()},
          {"turn", event.turn()},
          {"seat", CellIf(!event.has_timer(), event.seat())},
          {"sender", WordCell(v1::Sender_Name(event.sender()))},
          {"sent_at", CellIf(event.has_at(), TimeCell(event.at()))},
          {"kind", body != nullptr ? Cell(body->name()) : std::nullopt},
          {"body", BodyCell(event, body)}};
}

Record EffectRow(const std::string& match, const EffectPlace& place, const Effect& effect) {
  return {{"match", match},
          {"sequence", place.sequence},
          {"turn", place.turn},
          {"seat", CellIf(place.seat >= 0, place.seat)},
          {"kind", effect.kind},
          {"source", effect.source},
          {"target", effect.target},
          {"value", Cell::Real(effect.fractional_value ? fmt::to_string(*effect.fractional_value)
                                                       : fmt::to_string(effect.value))},
          {"stage", WholeDetailCell(effect, "stage")},
          {"stacks", WholeDetailCell(effect, "stacks")},
          {"undone", place.undone},
          {"reported", effect.reported},
          {"details", DetailsCell(effect)}};
}

}  // namespace scoresheet
