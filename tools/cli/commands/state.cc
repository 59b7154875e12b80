#include "absl/strings/str_join.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

JsonLine StateLine(const v1::GetStateResponse& state) {
  JsonLine line;
  line.AddFields(state, {"digest", "legal_actions", "legal_actions_cut", "drawing"});
  if (!state.digest().empty()) line.Add("digest", state.digest());
  const auto action = [](const v1::LegalAction& legal) { return JsonLine::Object(legal.action()); };
  const auto seat = [](const v1::LegalAction& legal) { return std::to_string(legal.seat()); };
  line.AddJson("legal_actions", JsonLine::Array(state.legal_actions(), action));
  line.AddJson("legal_seats", JsonLine::Array(state.legal_actions(), seat));
  return line;
}

void PrintState(const v1::Match& match, const v1::GetStateResponse& state) {
  Say("{}", MatchHeading(match));
  Say("Turn {} of {}{}{}", state.turn(), std::max(state.turn(), match.turns()),
      state.digest().empty() ? "" : ", digest ", state.digest());
  Write("\n" + Indented(state.drawing(), 2) + "\n");
  if (state.has_outcome()) {
    Say("Outcome: {}.", OutcomeText(state.outcome(), match));
    PrintPlaces(state.outcome(), match.players());
  }
  for (const uint32_t seat : state.eliminated_seats()) Say("Seat {} is eliminated.", seat);
  for (const v1::PendingTimer& timer : state.timers()) {
    Say("Timer {} has {} s to run from here{}.", Quote(timer.name()),
        static_cast<double>(timer.remaining_ms()) / 1000,
        timer.has_due() ? fmt::format(", until {} UTC", TimeText(timer.due())) : "");
  }
  if (state.has_open_proposal()) {
    const v1::OpenProposal& open = state.open_proposal();
    Say("Proposal {}, to swap the profile, awaits seat {}.", open.proposal(),
        absl::StrJoin(open.awaited_seats(), " and seat "));
  }
  if (state.swap_pending()) Say("A new profile applies after the next turn.");
  for (const uint32_t seat : state.agreed_seats()) {
    if (!state.has_outcome()) Say("Seat {} offers a draw.", seat);
  }
}

void PrintLegalActions(const v1::GetStateResponse& state) {
  Say("{}.", Count(state.legal_actions_size(), "legal action"));
  TextTable table{">SEAT", "ACTION", "JSON"};
  for (const v1::LegalAction& legal : state.legal_actions()) {
    table.Add({std::to_string(legal.seat()), legal.description(), legal.action().json()});
  }
  Write(table.Take());
}

void PrintAttributes(const v1::InspectResponse& inspection) {
  TextTable table{"ATTRIBUTE", "VALUE", "COMBINED BY", "SOURCES"};
  for (const v1::Attribute& attribute : inspection.attributes()) {
    const auto source = [](std::string* text, const v1::Contribution& part) {
      *text += part.source() + ": " + part.value();
    };
    table.Add({attribute.name(), attribute.value(), attribute.combination(),
               absl::StrJoin(attribute.sources(), "; ", source)});
  }
  Write(table.Take());
}

class StateCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Texts("MATCH", ids_, "The ids of the matches");
    arguments.Number("--turn N", turn_, 0, "After N turns; by default, after the last event");
    viewer_.Declare(arguments);
    arguments.Switch("--legal", legal_, "List the legal actions too");
    arguments.Text("--inspect SUBJECT", subject_, "Break down a piece's attributes by source");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    Exit exit = Exit::kOk;
    for (const std::string& id : ids_) RETURN_IF_ERROR(ContinueAfterFinding(Show(id), exit));
    return exit;
  }

 private:
  // The fields that the requests of GetState and Inspect share.
  template <typename Request>
  Request RequestFor(const std::string& id, std::optional<uint32_t> turn) const {
    Request request;
    request.set_match(id);
    if (turn) request.set_turn(*turn);
    *request.mutable_viewer() = viewer_.Get();
    return request;
  }

  // With all of its legal actions, however many replies they take.
  absl::StatusOr<v1::GetStateResponse> GetWholeState(v1::GetStateRequest request) {
    ASSIGN_OR_RETURN(v1::GetStateResponse state, client().Call(request));
    while (state.legal_actions_cut()) {
      request.set_legal_actions_after(state.legal_actions_size());
      ASSIGN_OR_RETURN(v1::GetStateResponse more, client().Call(request));
      if (more.events() != state.events()) {
        // Play has moved on, so the turn is pinned, and read again.
        request.set_turn(more.turn());
        request.clear_legal_actions_after();
        return GetWholeState(request);
      }
      state.mutable_legal_actions()->MergeFrom(more.legal_actions());
      state.set_legal_actions_cut(more.legal_actions_cut());
    }
    return state;
  }

  absl::Status Show(const std::string& id) {
    auto request = RequestFor<v1::GetStateRequest>(id, turn_);
    request.set_legal_actions(legal_);
    request.set_drawing(!json());
    ASSIGN_OR_RETURN(const v1::GetStateResponse state, GetWholeState(request));

    v1::InspectResponse inspection;
    if (!subject_.empty()) {
      auto inspect = RequestFor<v1::InspectRequest>(id, state.turn());
      inspect.set_subject(subject_);
      ASSIGN_OR_RETURN(inspection, client().Call(inspect));
    }
    if (json()) {
      JsonLine line = StateLine(state);
      if (!subject_.empty()) line.AddFields(inspection);
      line.Print();
      return absl::OkStatus();
    }

    v1::GetMatchRequest header;
    header.set_match(id);
    *header.mutable_viewer() = viewer_.Get();
    ASSIGN_OR_RETURN(const v1::GetMatchResponse match, client().Call(header));
    if (std::exchange(shown_one_, true)) Say("");
    PrintState(match.match(), state);
    if (legal_) PrintLegalActions(state);
    PrintAttributes(inspection);
    return absl::OkStatus();
  }

  std::vector<std::string> ids_;
  std::optional<uint32_t> turn_;
  ViewerOptions viewer_;
  bool legal_ = false;
  std::string subject_;
  bool shown_one_ = false;
};

}  // namespace

void AddState(CommandLine& commands) {
  commands.Add("state", "Draw a match at any turn", "state m1 --turn 20 --seat 0 --legal",
               std::make_unique<StateCommand>());
}

}  // namespace scoresheet::cli
