// pig-client HOST:PORT MATCH plays both seats of a match. Stop it and run it again, and it goes on.

#include <iostream>

#include "engine/core/json.h"
#include "engine/core/status.h"
#include "pig.pb.h"
#include "tools/client/writer.h"

namespace {

constexpr uint32_t kPotWorthBanking = 20;

absl::Status Play(const std::string& address, const std::string& id) {
  ASSIGN_OR_RETURN(scoresheet::Client client, scoresheet::Client::Open(address));
  scoresheet::Writer writer(client);
  scoresheet::v1::MatchSpec spec;
  spec.set_game("pig");
  spec.set_match(id);
  ASSIGN_OR_RETURN(scoresheet::MatchWriter match, writer.Create(spec));

  scoresheet::v1::GetStateRequest request;
  request.set_match(id);
  request.set_form(scoresheet::v1::PAYLOAD_FORM_PROTO);
  for (;;) {
    ASSIGN_OR_RETURN(const auto now, scoresheet::CallRetrying(client, request));
    pig::State state;
    if (!state.ParseFromString(now.state().proto())) return absl::DataLossError("not a pig.State");
    if (now.has_outcome()) {
      std::cout << scoresheet::ToJson(state) << '\n';
      return absl::OkStatus();
    }
    pig::Action action;
    action.set_hold(state.pot() >= kPotWorthBanking);
    RETURN_IF_ERROR(match.Append(scoresheet::Act(state.to_move(), action), now.events()).status());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 3 ? Play(argv[1], argv[2]) : scoresheet::Invalid("usage: pig-client HOST:PORT MATCH");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
