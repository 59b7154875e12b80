#include "engine/games/log_only/envelope.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::log_only {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kEnvelopeFields[] = {"data", "visible_to", "effects"};
constexpr std::string_view kEffectFields[] = {"kind",    "source",     "target", "value",
                                              "details", "visible_to", "seat",   "text"};
constexpr size_t kEffectFieldsInVersion1 = 6;
constexpr size_t kMostLevels = limits::kJsonNesting - 4;
constexpr int64_t kLargestValue = (int64_t{1} << 53) - 1;  // Every language holds it exactly.

size_t Levels(const Json& json) {
  if (!json.is_structured()) return 0;
  size_t below = 0;
  for (const Json& item : json) below = std::max(below, Levels(item));
  return below + 1;
}

absl::Status CheckObject(const Json& json, std::string_view path,
                         std::span<const std::string_view> known) {
  if (!json.is_object()) return Invalid("{}: expected an object, found {}", path, json.type_name());
  for (const auto& [name, value] : json.items()) {
    if (std::ranges::find(known, name) != known.end()) continue;
    return Invalid("{}: unknown field {}; it has {}", path, Quote(name), fmt::join(known, ", "));
  }
  return absl::OkStatus();
}

// Null if there is none.
const Json& Member(const Json& object, std::string_view name) {
  static const Json none;
  const auto found = object.find(name);
  return found == object.end() ? none : *found;
}

absl::StatusOr<int64_t> ReadWhole(const Json& json, std::string_view path, int64_t least,
                                  int64_t most) {
  const bool fits = json.is_number_unsigned() ? json.get<uint64_t>() <= static_cast<uint64_t>(most)
                                              : json.is_number_integer();
  if (fits && json.get<int64_t>() >= least && json.get<int64_t>() <= most) {
    return json.get<int64_t>();
  }
  return Invalid("{}: expected a whole number from {} to {}", path, least, most);
}

absl::StatusOr<double> ReadNumber(const Json& json, std::string_view path) {
  if (json.is_number() && std::abs(json.get<double>()) <= kLargestValue) return json.get<double>();
  return Invalid("{}: expected a number within ±{}", path, kLargestValue);
}

absl::StatusOr<std::string> ReadName(const Json& json, std::string_view path) {
  if (json.is_null()) return "";
  if (!json.is_string()) return Invalid("{}: expected a string, found {}", path, json.type_name());
  const auto& name = json.get_ref<const std::string&>();
  RETURN_IF_ERROR(CheckLimit(path, name.size(), limits::kNameBytes, "bytes"));
  return name;
}

absl::StatusOr<Audience> ReadAudience(const Json& json, std::string_view path, uint32_t seats) {
  if (json.is_null()) return Audience{};
  if (json == "all") return Audience::Everyone();
  if (!json.is_array()) return Invalid("{}: expected \"all\" or a list of seats", path);
  Audience audience;
  for (size_t i = 0; i < json.size(); ++i) {
    ASSIGN_OR_RETURN(const int64_t seat,
                     ReadWhole(json[i], fmt::format("{}[{}]", path, i), 0, seats - 1));
    audience.seats |= SeatBit(static_cast<Seat>(seat));
  }
  return audience;
}

absl::StatusOr<std::vector<Detail>> ReadDetails(const Json& json, std::string_view path) {
  std::vector<Detail> details;
  if (json.is_null()) return details;
  if (!json.is_object()) return Invalid("{}: expected an object, found {}", path, json.type_name());
  for (const auto& [name, value] : json.items()) {
    if (value.is_string()) {
      details.emplace_back(name, std::string_view(value.get_ref<const std::string&>()));
    } else if (value.is_boolean()) {
      details.emplace_back(name, value.get<bool>());
    } else if (const auto number = ReadNumber(value, ""); number.ok()) {
      details.emplace_back(name, *number);
    } else {
      return Invalid("{}[{}]: expected a string, true, false or a number within ±{}", path,
                     Quote(name), kLargestValue);
    }
  }
  return details;
}

// Telemetry reads some kinds alike in every game, so a report must keep to their meaning.
absl::Status CheckKind(const Effect& effect, const Json& details, std::string_view path,
                       uint32_t seats, EnvelopeVersion version) {
  const std::string_view kind = effect.kind;
  if (kind.empty()) return Invalid("{}.kind: a name is required", path);
  if (kind == effect_kind::kSwapApplied || kind == effect_kind::kSwapDropped ||
      kind == effect_kind::kEffectsCut ||
      (kind == effect_kind::kRetracted && version == EnvelopeVersion::k2)) {
    return Invalid("{}.kind: only the server emits {}", path, kind);
  }
  if (kind != effect_kind::kOffered && kind != effect_kind::kGained && kind != effect_kind::kLost) {
    return absl::OkStatus();
  }
  const auto require = [&](std::string_view name, int64_t most) {
    return ReadWhole(Member(details, name), fmt::format("{}.details.{}", path, name), 0, most)
        .status();
  };
  constexpr int64_t kMostCounted = 1'000'000;
  if (!effect.seat) RETURN_IF_ERROR(require("seat", seats - 1));
  RETURN_IF_ERROR(require("stage", kMostCounted));
  if (kind == effect_kind::kOffered && Member(details, "stacks").is_null()) return absl::OkStatus();
  return require("stacks", kMostCounted);
}

absl::StatusOr<Effect> ReadEffect(const Json& json, const std::string& path, uint32_t seats,
                                  EnvelopeVersion version) {
  std::span<const std::string_view> fields = kEffectFields;
  if (version == EnvelopeVersion::k1) fields = fields.first(kEffectFieldsInVersion1);
  RETURN_IF_ERROR(CheckObject(json, path, fields));
  Effect effect{.reported = true};
  ASSIGN_OR_RETURN(effect.kind, ReadName(Member(json, "kind"), path + ".kind"));
  ASSIGN_OR_RETURN(effect.source, ReadName(Member(json, "source"), path + ".source"));
  ASSIGN_OR_RETURN(effect.target, ReadName(Member(json, "target"), path + ".target"));
  if (const Json& value = Member(json, "value"); !value.is_null()) {
    ASSIGN_OR_RETURN(const double number, ReadNumber(value, path + ".value"));
    effect.SetValue(number);
  }
  if (const Json& seat = Member(json, "seat"); !seat.is_null()) {
    ASSIGN_OR_RETURN(effect.seat, ReadWhole(seat, path + ".seat", 0, seats - 1));
  }
  if (const Json& text = Member(json, "text"); !text.is_null()) {
    if (!text.is_string()) {
      return Invalid("{}.text: expected a string, found {}", path, text.type_name());
    }
    const auto& words = text.get_ref<const std::string&>();
    if (!words.empty()) effect.text = kReportedPrefix + words;
  }
  ASSIGN_OR_RETURN(effect.details, ReadDetails(Member(json, "details"), path + ".details"));
  ASSIGN_OR_RETURN(effect.audience,
                   ReadAudience(Member(json, "visible_to"), path + ".visible_to", seats));
  RETURN_IF_ERROR(CheckKind(effect, Member(json, "details"), path, seats, version));
  return effect;
}

}  // namespace

absl::StatusOr<Json> ReadOpaque(const Message& document, std::string_view name) {
  ASSIGN_OR_RETURN(Json json, ReadDocument(document));
  RETURN_IF_ERROR(CheckLimit(name, Levels(json), kMostLevels, "levels of nesting"));
  return json;
}

absl::StatusOr<Envelope> Envelope::Open(const Message& action, uint32_t seats,
                                        EnvelopeVersion version) {
  ASSIGN_OR_RETURN(Json json, ReadOpaque(action, "an action"));
  RETURN_IF_ERROR(CheckObject(json, "action", kEnvelopeFields));
  Envelope envelope;
  if (json.contains("data")) envelope.data["data"] = std::move(json["data"]);
  ASSIGN_OR_RETURN(envelope.audience,
                   ReadAudience(Member(json, "visible_to"), "action.visible_to", seats));

  const Json& effects = Member(json, "effects");
  if (!effects.is_null() && !effects.is_array()) {
    return Invalid("action.effects: expected a list, found {}", effects.type_name());
  }
  for (size_t i = 0; i < effects.size(); ++i) {
    ASSIGN_OR_RETURN(envelope.effects.emplace_back(),
                     ReadEffect(effects[i], fmt::format("action.effects[{}]", i), seats, version));
  }
  return envelope;
}

}  // namespace scoresheet::log_only
