// Writes a match with all that another store needs to reach the same states and digests.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/time/time.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "tools/formats/match_source.h"

namespace scoresheet {
namespace {

// C1 controls are valid in JSON, but a terminal would obey them.
std::string EscapeC1(std::string json) {
  if (json.find('\xC2') == std::string::npos) return json;
  std::string safe;
  safe.reserve(json.size());
  for (const char c : json) {
    if (const auto byte = static_cast<uint8_t>(c); safe.ends_with('\xC2') && byte < 0xA0) {
      safe.pop_back();
      safe += fmt::format("\\u{:04x}", byte);
    } else {
      safe += c;
    }
  }
  return safe;
}

// A JSON object whose fields stay in the order given, which is the order people read them in.
class Object {
 public:
  Object& Set(std::string_view name, const nlohmann::json& value) {
    return SetText(name, value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  Object& SetText(std::string_view name, std::string_view json) {
    fields_ += fmt::format("{}\"{}\":{}", fields_.empty() ? "" : ",", name, json);
    return *this;
  }

  std::string Text() const { return fmt::format("{{{}}}", fields_); }

 private:
  std::string fields_;
};

// With sorted keys, because protobuf prints a map in any order, and equal matches must export
// alike.
absl::StatusOr<std::string> JsonOf(const v1::Payload& payload, std::string_view name) {
  if (payload.has_json()) {
    ASSIGN_OR_RETURN(const nlohmann::json json, ParseJson(payload.json()));
    return json.dump();
  }
  if (payload.has_proto()) return Invalid("{} did not come as JSON", name);
  return Refuse(v1::REASON_NOT_ALLOWED, "{} is hidden: only an auditor may export a live match",
                name);
}

std::string WithoutPrefix(std::string_view name, std::string_view prefix) {
  return std::string(name.substr(std::min(prefix.size(), name.size())));
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  const absl::Time at = absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos());
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", at, absl::UTCTimeZone());
}

Object ParentObject(const v1::ForkPoint& parent) {
  Object object;
  object.Set("match", parent.match()).Set("turn", parent.turn());
  if (const auto& open = parent.open_ancestors(); !open.empty()) {
    object.Set("open_ancestors", std::vector(open.begin(), open.end()));
  }
  nlohmann::json resumptions;
  for (const v1::Resumption& resumption : parent.resumptions()) {
    resumptions.push_back({{"after", resumption.after()}, {"at_ms", resumption.at_ms()}});
  }
  if (!resumptions.empty()) object.Set("resumptions", resumptions);
  return object;
}

absl::StatusOr<Object> OpeningLine(const v1::Match& match) {
  if (match.raw_seed().empty()) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "the seed is hidden: only an auditor may export a match that is not revealed");
  }
  ASSIGN_OR_RETURN(const std::string setup, JsonOf(match.setup(), "the setup"));
  ASSIGN_OR_RETURN(const std::string profile, JsonOf(match.profile(), "the profile"));

  Object line;
  line.Set("game", match.game()).Set("match", match.match()).Set("version", match.version());
  line.Set("seats", match.seats());
  if (!match.players().empty()) {
    line.Set("players", std::vector(match.players().begin(), match.players().end()));
  }
  if (!match.labels().empty()) {
    line.Set("labels",
             std::map<std::string, std::string>(match.labels().begin(), match.labels().end()));
  }
  if (const auto& names = match.public_labels(); !names.empty()) {
    line.Set("public_labels", std::vector(names.begin(), names.end()));
  }
  line.Set("raw_seed", absl::BytesToHexString(match.raw_seed()));
  line.Set("swaps", WithoutPrefix(v1::SwapPolicy_Name(match.swaps()), "SWAP_POLICY_"));
  if (match.solo()) line.Set("solo", true);
  if (match.reveal()) line.Set("reveal", true);
  if (match.from_pgn()) line.Set("from_pgn", true);
  if (match.has_started_at()) line.Set("at", TimeText(match.started_at()));
  if (match.origin() == v1::ORIGIN_SIMULATED) line.Set("simulated", true);
  if (match.has_parent()) line.SetText("parent", ParentObject(match.parent()).Text());
  if (match.voided()) line.Set("voided", true);
  return line.SetText("setup", setup).SetText("profile", profile);
}

Object ReasonObject(const v1::Ending& end) {
  return Object().Set("reason", WithoutPrefix(v1::EndReason_Name(end.reason()), "END_REASON_"));
}

Object EndingObject(const v1::Ending& end) {
  const auto list = [](const auto& numbers) { return std::vector(numbers.begin(), numbers.end()); };
  Object object = ReasonObject(end).Set("winners", list(end.winners()));
  if (!end.ranks().empty()) object.Set("ranks", list(end.ranks()));
  if (!end.scores().empty()) object.Set("scores", list(end.scores()));
  return object;
}

absl::Status SetBody(const v1::Event& event, Object& line) {
  const auto answer = [&](std::string_view name, const v1::Answer& to) {
    line.SetText(name, Object().Set("proposal", to.proposal()).Text());
    return absl::OkStatus();
  };
  switch (event.body_case()) {
    case v1::Event::kAction: {
      ASSIGN_OR_RETURN(const std::string action, JsonOf(event.action(), "an action"));
      line.SetText("action", action);
      return absl::OkStatus();
    }
    case v1::Event::kPropose: {
      ASSIGN_OR_RETURN(const std::string profile, JsonOf(event.propose().profile(), "a proposal"));
      line.SetText("propose", Object().SetText("profile", profile).Text());
      return absl::OkStatus();
    }
    case v1::Event::kApprove:
      return answer("approve", event.approve());
    case v1::Event::kReject:
      return answer("reject", event.reject());
    case v1::Event::kLapse:
      return answer("lapse", event.lapse());
    case v1::Event::kEnd:
      line.SetText("end", EndingObject(event.end()).Text());
      return absl::OkStatus();
    case v1::Event::kLeave:  // With `winners`, even none, it would end the whole match.
      line.SetText("end", ReasonObject(event.leave()).Text());
      return absl::OkStatus();
    case v1::Event::kTimer: {
      Object timer = Object().Set("name", event.timer().name());
      if (event.timer().dropped()) timer.Set("dropped", true);
      line.SetText("timer", timer.Text());
      return absl::OkStatus();
    }
    default:
      return Invalid("event {} is of a kind that this version does not know", event.sequence());
  }
}

absl::StatusOr<Object> EventLine(const v1::Event& event) {
  Object line;
  line.Set("seat", event.seat());
  // An ending always names its sender, since the default depends on what follows it.
  const v1::Sender sender = std::max(event.sender(), v1::SENDER_SEAT);
  if (sender != v1::SENDER_SEAT || event.has_end()) {
    line.Set("sender", WithoutPrefix(v1::Sender_Name(sender), "SENDER_"));
  }
  RETURN_IF_ERROR(SetBody(event, line));
  if (event.has_at()) line.Set("at", TimeText(event.at()));
  return line;
}

Object& SetReport(const v1::ViewReport& report, const std::string& prefix, Object& object) {
  if (!report.hash().empty()) object.Set(prefix + "hash", report.hash());
  if (!report.view().empty()) object.SetText(prefix + "view", report.view());
  return object;
}

// The report of the seat which acted goes on the action's `line`; the others come back as lines of
// their own.
std::string AddReports(std::span<const v1::ViewReport> reports, std::optional<uint32_t> actor,
                       Object& line) {
  std::string lines;
  for (const v1::ViewReport& report : reports) {
    if (!report.referee() && report.seat() == actor) {
      SetReport(report, "client_", line);
      continue;
    }
    Object own;
    if (report.referee()) {
      own.Set("sender", "REFEREE");
    } else {
      own.Set("seat", report.seat());
    }
    lines +=
        own.SetText("report", SetReport(report, "", Object().Set("turn", report.turn())).Text())
            .Text() +
        '\n';
  }
  return lines;
}

nlohmann::json FieldsOf(const Message& message) {
  return nlohmann::json::parse(ToShortJson(message), nullptr, /*allow_exceptions=*/false);
}

// Text that is not JSON stays text, and is refused again.
nlohmann::json JsonOrText(const std::string& text) { return ParseJson(text).value_or(text); }

absl::StatusOr<nlohmann::json> SentPayload(const v1::Payload& payload) {
  if (payload.has_proto()) return Invalid("it holds bytes that its game cannot read");
  return payload.has_json() ? JsonOrText(payload.json()) : nlohmann::json::object();
}

absl::StatusOr<nlohmann::json> SentOpening(v1::ImportedMatch upload) {
  v1::MatchSpec spec = std::move(*upload.mutable_spec());
  upload.clear_spec();
  upload.clear_events();
  upload.clear_reports();
  nlohmann::json line = FieldsOf(spec);
  const nlohmann::json rest = FieldsOf(upload);
  if (!line.is_object() || !rest.is_object()) return Invalid("its header cannot be written");
  line.update(rest);
  if (spec.has_raw_seed()) line["raw_seed"] = absl::BytesToHexString(spec.raw_seed());
  if (spec.has_setup()) {
    ASSIGN_OR_RETURN(line["setup"], SentPayload(spec.setup()));
  }
  if (spec.has_profile()) {
    ASSIGN_OR_RETURN(line["profile"], SentPayload(spec.profile()));
  }
  return line;
}

absl::StatusOr<nlohmann::json> SentEvent(v1::NewEvent event) {
  event.clear_number();
  if (event.has_end()) event.set_sender(std::max(event.sender(), v1::SENDER_SEAT));
  nlohmann::json line = FieldsOf(event);
  if (!line.is_object()) return Invalid("it holds an event that cannot be written");
  if (event.has_action()) {
    ASSIGN_OR_RETURN(line["action"], SentPayload(event.action()));
  }
  if (event.has_propose()) {
    ASSIGN_OR_RETURN(line["propose"]["profile"], SentPayload(event.propose().profile()));
  }
  if (!event.client_view().empty()) line["client_view"] = JsonOrText(event.client_view());
  return line;
}

nlohmann::json SentReport(const v1::ViewReport& report) {
  nlohmann::json line = {{"seat", report.seat()}, {"report", nlohmann::json::object()}};
  if (report.referee()) line["sender"] = "REFEREE";
  if (!report.has_after_events()) line["report"]["turn"] = report.turn();
  if (!report.hash().empty()) line["report"]["hash"] = report.hash();
  if (!report.view().empty()) line["report"]["view"] = JsonOrText(report.view());
  return line;
}

}  // namespace

absl::StatusOr<std::string> MatchFileOpening(const v1::Match& match,
                                             std::span<const v1::ViewReport> reports) {
  ASSIGN_OR_RETURN(Object line, OpeningLine(match));
  return EscapeC1(line.Text() + '\n' + AddReports(reports, std::nullopt, line));
}

absl::StatusOr<std::string> MatchFileOfUpload(const v1::ImportedMatch& upload) {
  std::vector<std::string> lines(1 + upload.events_size());
  const auto add = [&](size_t after_events, const nlohmann::json& line) {
    lines[std::min(after_events, lines.size() - 1)] +=
        line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  };
  ASSIGN_OR_RETURN(const nlohmann::json opening, SentOpening(upload));
  add(0, opening);
  for (int i = 0; i < upload.events_size(); ++i) {
    ASSIGN_OR_RETURN(const nlohmann::json event, SentEvent(upload.events(i)));
    add(i + 1, event);
  }
  for (const v1::ViewReport& report : upload.reports()) {
    add(report.has_after_events() ? report.after_events() : lines.size(), SentReport(report));
  }
  return EscapeC1(fmt::to_string(fmt::join(lines, "")));
}

absl::StatusOr<std::string> MatchFileEvent(const v1::Event& event,
                                           std::span<const v1::ViewReport> reports) {
  ASSIGN_OR_RETURN(Object line, EventLine(event));
  // On the line of a timer, or of the referee's leave, a report would not be the seat's.
  const bool seats_own = event.has_action() || event.sender() == v1::SENDER_SEAT;
  const std::string others =
      AddReports(reports, seats_own ? std::optional(event.seat()) : std::nullopt, line);
  return EscapeC1(line.Text() + '\n' + others);
}

}  // namespace scoresheet
