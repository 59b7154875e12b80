#include "tools/golden/transcript.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "absl/strings/escaping.h"
#include "engine/core/json.h"
#include "engine/core/status.h"

namespace scoresheet::golden {
namespace {

constexpr uint32_t kTurnsBetweenDrawings = 10;

// A match file holds a game's message in place, where the API's messages hold a v1::Payload.
void WrapPayload(nlohmann::json& parent, const char* field) {
  if (parent.contains(field)) parent[field] = {{"json", parent[field].dump()}};
}

absl::StatusOr<v1::MatchSpec> ReadOpening(nlohmann::json json) {
  WrapPayload(json, "setup");
  WrapPayload(json, "profile");
  v1::MatchSpec spec;
  RETURN_IF_ERROR(ReadJson(json, "match", spec));
  return spec;
}

absl::StatusOr<v1::NewEvent> ReadEvent(std::string_view line) {
  ASSIGN_OR_RETURN(nlohmann::json json, ParseJson(line));
  if (json.contains("at"))
    return Invalid("event.at: a golden has no times, as digests ignore them");
  WrapPayload(json, "action");
  if (json.contains("propose")) WrapPayload(json["propose"], "profile");
  v1::NewEvent event;
  RETURN_IF_ERROR(ReadJson(json, "event", event));
  return event;
}

std::string AudienceText(const Audience& audience, uint32_t seats) {
  if (audience.spectators && (~audience.seats & AllSeats(seats)) == 0) return "all";
  std::vector<std::string> viewers;
  for (Seat seat = 0; seat < seats; ++seat) {
    if (audience.Includes(Viewer::InSeat(seat))) viewers.push_back(fmt::format("seat {}", seat));
  }
  if (audience.spectators) viewers.emplace_back("spectators");
  return viewers.empty() ? "auditors" : fmt::to_string(fmt::join(viewers, ", "));
}

}  // namespace

absl::StatusOr<Transcript> Transcript::Open(const Registry& registry,
                                            std::string_view opening_line) {
  ASSIGN_OR_RETURN(nlohmann::json json, ParseJson(opening_line));
  ASSIGN_OR_RETURN(const v1::MatchSpec spec, ReadOpening(std::move(json)));
  if (spec.version().empty() || spec.seed_choice_case() == v1::MatchSpec::SEED_CHOICE_NOT_SET) {
    return Invalid("the opening line must give the game, its version and a seed");
  }
  ASSIGN_OR_RETURN(const Ruleset* ruleset, registry.Find(spec.game(), spec.version()));
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(*ruleset, spec, {}));
  std::vector<Effect> effects;
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms), &effects));

  Transcript transcript(std::move(fold));
  transcript.text_ =
      fmt::format("{}\n  turn 0 digest {}\n", opening_line, DigestText(transcript.fold_.digest()));
  transcript.AddEffects(effects);
  transcript.AddDrawing();
  return transcript;
}

absl::Status Transcript::Play(std::string_view event_line) {
  ASSIGN_OR_RETURN(const v1::NewEvent request, ReadEvent(event_line));
  ASSIGN_OR_RETURN(Event event, fold_.Resolve(request));
  const bool is_action = event.kind == EventKind::kAction;

  // Only a legal action can be described, and only before it is applied, so a copy goes first.
  if (is_action) {
    ASSIGN_OR_RETURN(Fold trial, Fold::Restore(fold_.terms(), fold_.Snapshot()));
    RETURN_IF_ERROR(trial.Apply(event));
  }
  text_ += "\n";
  if (is_action) Comment(fold_.game().Describe(event.seat, event.body));

  std::vector<Effect> effects;
  RETURN_IF_ERROR(fold_.Apply(event, &effects));
  text_ += fmt::format("{}\n  turn {} digest {}", event_line, event.turn, DigestText(event.digest));
  text_ += is_action ? fmt::format(" stored {}\n", absl::BytesToHexString(event.body)) : "\n";
  AddEffects(effects);
  just_drawn_ = false;
  if (is_action && event.turn % kTurnsBetweenDrawings == 0) AddDrawing();
  return absl::OkStatus();
}

void Transcript::Close() {
  if (!just_drawn_) AddDrawing();
  text_ += fmt::format("\nend after {} events: ", fold_.tally().events());
  if (const std::optional<Outcome>& outcome = fold_.outcome()) {
    text_ += fmt::format("{} {}, winners [{}]\n", v1::EndReason_Name(outcome->reason),
                         Quote(outcome->detail), fmt::join(outcome->winners, ", "));
  } else {
    text_ += "still open\n";
  }
}

std::string Transcript::Take() { return std::exchange(text_, {}); }

void Transcript::Comment(std::string_view text) {
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    text_ += line.empty() ? "#\n" : fmt::format("# {}\n", line);
  }
}

void Transcript::AddEffects(const std::vector<Effect>& effects) {
  for (const Effect& effect : effects) {
    text_ += fmt::format("  # {}\n  {} [{}]\n", fold_.ruleset().Describe(effect), effect.ToString(),
                         AudienceText(effect.audience, fold_.terms().seats));
  }
}

void Transcript::AddDrawing() {
  text_ += "\n";
  Comment(fold_.ruleset().Draw(*fold_.game().View(Viewer::Auditor()).value()));
  just_drawn_ = true;
}

}  // namespace scoresheet::golden
