#include "tests/support/table.h"

#include "engine/core/payload.h"
#include "engine/core/status.h"

namespace scoresheet::test {

absl::StatusOr<Table> Table::Start(const Ruleset& ruleset, const Options& options) {
  v1::MatchSpec spec;
  spec.set_seed(options.seed);
  *spec.mutable_setup() = JsonPayload(options.setup);
  *spec.mutable_profile() = JsonPayload(options.profile);
  return Start(ruleset, spec);
}

absl::StatusOr<Table> Table::Start(const Ruleset& ruleset, const v1::MatchSpec& spec) {
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(ruleset, spec, {}));
  std::vector<Effect> effects;
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms), &effects));
  return Table(std::move(fold), std::move(effects));
}

absl::Status Table::Act(Seat seat, std::string_view action_json) {
  v1::NewEvent request;
  request.set_seat(seat);
  *request.mutable_action() = JsonPayload(action_json);
  return Send(request, fold_.tally().last_at_ms());
}

absl::Status Table::Swap(std::string_view profile_json) {
  v1::NewEvent request;
  request.set_sender(v1::SENDER_REFEREE);
  *request.mutable_propose()->mutable_profile() = JsonPayload(profile_json);
  return Send(request, fold_.tally().last_at_ms());
}

absl::Status Table::Send(const v1::NewEvent& request, Time at_ms) {
  ASSIGN_OR_RETURN(Event event, fold_.Resolve(request));
  event.at_ms = at_ms;
  std::vector<Effect> effects;
  RETURN_IF_ERROR(fold_.Apply(event, &effects));
  effects_ = std::move(effects);
  log_.push_back(std::move(event));
  return absl::OkStatus();
}

std::vector<Effect> Table::Effects(std::string_view kind, std::string_view source) const {
  std::vector<Effect> chosen = effects_;
  std::erase_if(chosen, [&](const Effect& effect) {
    return (!kind.empty() && effect.kind != kind) || (!source.empty() && effect.source != source);
  });
  return chosen;
}

}  // namespace scoresheet::test
