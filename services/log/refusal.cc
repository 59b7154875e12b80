#include "services/log/refusal.h"

#include <algorithm>

#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/roles.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

constexpr size_t kKeptUploadBytes = 512 * limits::kKiB;

std::string Clipped(std::string_view text) {
  return Truncate(text, limits::kAttemptTextBytes, "…");
}

std::string PackedAsText(const Registry& registry, const v1::Attempt& attempt,
                         const std::string& version, const std::string& packed) {
  if (const auto ruleset = registry.Find(attempt.game(), version); ruleset.ok()) {
    const RulesetInfo& info = (*ruleset)->info();
    const bool is_action = attempt.event().kind() == "action";
    const auto message = ParseMessage(is_action ? *info.action : *info.default_profile, packed);
    if (message.ok()) return Clipped(ToShortJson(**message));
  }
  return fmt::format("({} bytes that do not decode)", packed.size());
}

// A match file holds JSON, and only the rules know how to read the other form.
void UnpackPayloads(const Registry& registry, v1::ImportedMatch& match) {
  v1::MatchSpec& spec = *match.mutable_spec();
  auto ruleset = registry.Find(spec.game(), spec.version());
  if (!ruleset.ok()) ruleset = registry.Find(spec.game());
  if (!ruleset.ok()) return;
  const RulesetInfo& info = (*ruleset)->info();
  const auto unpack = [](const Message& prototype, v1::Payload& payload) {
    const auto message = ParseMessage(prototype, payload.proto());
    if (message.ok()) payload.set_json(ToShortJson(**message));
  };
  if (spec.setup().has_proto()) unpack(*info.setup, *spec.mutable_setup());
  if (spec.profile().has_proto()) unpack(*info.default_profile, *spec.mutable_profile());
  for (v1::NewEvent& event : *match.mutable_events()) {
    if (event.action().has_proto()) unpack(*info.action, *event.mutable_action());
    if (event.propose().profile().has_proto()) {
      unpack(*info.default_profile, *event.mutable_propose()->mutable_profile());
    }
  }
}

// Staff may import a kept upload again, so it must name no player, challenge or game that its
// sender's token could not. False if that cannot be made sure.
bool BindToToken(const Caller& caller, v1::ImportedMatch& upload) {
  v1::MatchSpec& spec = *upload.mutable_spec();
  if (!caller.challenge.empty()) {
    upload.set_challenge(caller.challenge);
    spec.clear_players();
    spec.add_players(caller.subject);
  }
  if (spec.game().empty() && caller.confined_to_games() && caller.games.size() == 1) {
    spec.set_game(caller.games.front());
  }
  return !caller.challenge.empty() || caller.Covers(spec.game());
}

}  // namespace

Refusal::Refusal(AttemptSource source, const absl::Status& why, int64_t now_ms) {
  attempt_.set_role(ToProto(source.role));
  if (source.seat && *source.seat < limits::kSeats) attempt_.set_seat(*source.seat);
  *attempt_.mutable_at() = ToTimestamp(now_ms);
  v1::Error& error = *attempt_.mutable_error() = ToError(why);
  error.set_message(Clipped(error.message()));
}

Refusal::Refusal(AttemptSource source, const v1::AppendRequest& request,
                 std::optional<Progress> progress, const absl::Status& why, int64_t now_ms)
    : Refusal(source, why, now_ms) {
  attempt_.set_match(request.match());
  has_progress_ = progress.has_value();
  attempt_.set_events(progress.value_or(Progress()).events);
  attempt_.set_turn(progress.value_or(Progress()).turns);
  // A refusal of the whole append, as of a stale one, is shown with its first event.
  const auto index = static_cast<int>(attempt_.error().event_index());
  if (index < request.events_size()) SetEvent(request.events(index));
}

Refusal::Refusal(const Caller& caller, const Upload& upload, uint32_t turn, const absl::Status& why,
                 int64_t now_ms)
    : Refusal(AttemptSource(caller), why, now_ms) {
  if (auto whole = upload.Whole(kKeptUploadBytes); whole && BindToToken(caller, *whole)) {
    content_ = std::make_shared<std::string>(whole->SerializeAsString());
  }
  attempt_.set_upload(true);
  attempt_.set_match(Clipped(upload.match().spec().match()));
  attempt_.set_game(Clipped(upload.match().spec().game()));
  version_ = Clipped(upload.match().spec().version());
  if (!attempt_.error().has_event_index()) return;
  uint32_t events = 0;
  const auto find = [&](const v1::NewEvent& event) {
    if (events++ == attempt_.error().event_index()) {
      attempt_.set_events(events - 1);
      attempt_.set_turn(turn);
      SetEvent(event);
    }
    return absl::OkStatus();
  };
  upload.ForEachEvent(find).IgnoreError();
}

void Refusal::SetEvent(const v1::NewEvent& event) {
  const bool referees_own = event.sender() == v1::SENDER_REFEREE && !event.has_action();
  const bool servers_own = event.has_timer() && !event.has_seat();
  if (!attempt_.has_seat() && !referees_own && !servers_own && event.seat() < limits::kSeats) {
    attempt_.set_seat(event.seat());
  }
  v1::RefusedEvent& kept = *attempt_.mutable_event();
  kept.set_seat(event.seat());
  kept.set_sender(event.sender());
  kept.set_number(event.number());
  const auto* body = v1::NewEvent::descriptor()->FindFieldByNumber(event.body_case());
  if (body == nullptr) return;
  kept.set_kind(body->name());
  if (event.has_action() || event.has_propose()) {
    SetPayload(event.has_action() ? event.action() : event.propose().profile());
  } else if (event.end().winners().size() > static_cast<int>(limits::kSeats)) {
    kept.set_body(fmt::format("({} winners)", event.end().winners().size()));
  } else if (const int places = std::max(event.end().ranks_size(), event.end().scores_size());
             places > static_cast<int>(limits::kSeats)) {
    kept.set_body(fmt::format("({} ranks or scores)", places));
  } else {
    kept.set_body(Clipped(ToShortJson(v1::NewEvent::GetReflection()->GetMessage(event, body))));
  }
}

void Refusal::SetPayload(const v1::Payload& payload) {
  v1::RefusedEvent& kept = *attempt_.mutable_event();
  if (payload.has_json()) {
    kept.set_body(Clipped(payload.json()));
  } else if (payload.proto().size() > limits::kAttemptTextBytes) {
    kept.set_body(fmt::format("({} bytes)", payload.proto().size()));
  } else {
    packed_ = payload.proto();
  }
}

std::optional<Seat> Refusal::seat() const {
  return attempt_.has_seat() ? std::optional(attempt_.seat()) : std::nullopt;
}

size_t Refusal::bytes() const {
  constexpr size_t kOverhead = 512;  // Of its messages and its place in a queue.
  return kOverhead + attempt_.ByteSizeLong() + version_.size() + (packed_ ? packed_->size() : 0) +
         (content_ ? content_->size() : 0);
}

absl::StatusOr<v1::Attempt> Refusal::Complete(const MatchRepository& repository) const {
  v1::Attempt attempt = attempt_;
  std::string version = version_;
  if (!attempt.upload()) {
    ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(attempt.match()));
    attempt.set_game(match.header.game());
    version = match.header.version();
    if (!has_progress_) {
      attempt.set_events(match.events);
      attempt.set_turn(match.turns);
    }
  }
  if (content_ != nullptr && attempt.mutable_content()->ParseFromString(*content_)) {
    UnpackPayloads(repository.registry(), *attempt.mutable_content());
    if (attempt.content().ByteSizeLong() > 2 * kKeptUploadBytes) attempt.clear_content();
  }
  if (packed_) {
    attempt.mutable_event()->set_body(
        PackedAsText(repository.registry(), attempt, version, *packed_));
  }
  return attempt;
}

}  // namespace scoresheet
