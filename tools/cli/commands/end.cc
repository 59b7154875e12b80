#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

class EndCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", *request_.mutable_match(), "The match's id");
    arguments.Choice("--reason R", reason_, {"abandoned", "timeout", "declared"}, "How it ends");
    arguments.Texts("--winner SEAT", winners_, "A seat that wins; by default, none does");
  }

  absl::StatusOr<Exit> Run() override {
    v1::EndReason reason{};
    v1::EndReason_Parse("END_REASON_" + absl::AsciiStrToUpper(reason_), &reason);
    request_.mutable_end()->set_reason(reason);
    for (const std::string& winner : winners_) {
      uint32_t seat = 0;
      if (!absl::SimpleAtoi(winner, &seat)) {
        return CouldNotRun(fmt::format("--winner: {} is not a seat's number", Quote(winner)));
      }
      request_.mutable_end()->add_winners(seat);
    }
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto ended, client().Call(request_));
    const v1::Match& match = ended.match();
    PrintResult(JsonLine().AddFields(match).Add("duplicate", ended.duplicate()),
                "{} {} after turn {}: {}.", match.match(),
                ended.duplicate() ? "had already ended" : "has ended", match.turns(),
                OutcomeText(match.outcome(), match.seats(), match.players()));
    return Exit::kOk;
  }

 private:
  v1::EndMatchRequest request_;
  std::string reason_ = "abandoned";
  std::vector<std::string> winners_;
};

}  // namespace

void AddEnd(CommandLine& commands) {
  commands.Add("end", "End an open match, as support", "end m1 --reason timeout --winner 1",
               std::make_unique<EndCommand>());
}

}  // namespace scoresheet::cli
