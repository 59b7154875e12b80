#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

class ForkCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", *request_.mutable_match(), "The id of the match to copy");
    arguments.Number("--turn N", turn_, 0, "The last turn to copy; by default its last");
    arguments.Text("--id ID", *request_.mutable_fork(),
                   "The new match's id, which makes it safe to run again; by default random");
    arguments.Switch("--anonymous", anonymous_, "Leave out the players and labels");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    if (turn_) request_.set_turn(*turn_);
    request_.set_anonymous(anonymous_);
    ASSIGN_OR_RETURN(const v1::ForkMatchResponse response, client().Call(request_));
    const v1::Match& fork = response.match();
    if (json()) {
      JsonLine line;
      line.Add("match", fork.match()).Add("parent", fork.parent()).Add("turns", fork.turns());
      line.Add("duplicate", response.duplicate()).Print();
      return Exit::kOk;
    }
    Say("{} {} a fork of {} at turn {}.", fork.match(), response.duplicate() ? "is already" : "is",
        fork.parent().match(), fork.parent().turn());
    if (!response.duplicate() && !fork.parent().open_ancestors().empty()) {
      Say("If its game has dice, it rolls those of an open match: mind who gets to play it.");
    }
    return Exit::kOk;
  }

 private:
  v1::ForkMatchRequest request_;
  std::optional<uint32_t> turn_;
  bool anonymous_ = false;
};

}  // namespace

void AddFork(CommandLine& commands) {
  commands.Add("fork", "Make a new, playable match from a turn of another",
               "fork m1 --turn 12 --id m1-again", std::make_unique<ForkCommand>());
}

}  // namespace scoresheet::cli
