#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

template <typename Number>
absl::Status ReadNumbers(std::string_view option, std::string_view what,
                         const std::vector<std::string>& words,
                         google::protobuf::RepeatedField<Number>& numbers) {
  for (const std::string& word : words) {
    Number& number = *numbers.Add();
    const char* const end = word.data() + word.size();
    if (std::from_chars(word.data(), end, number) == std::from_chars_result{end, {}}) continue;
    return CouldNotRun(fmt::format("{}: {} is not {}", option, Quote(word), what));
  }
  return absl::OkStatus();
}

std::vector<std::string> SplitList(const std::string& list) {
  if (list.empty()) return {};
  return absl::StrSplit(list, ',');
}

class EndCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", *request_.mutable_match(), "The match's id");
    arguments.Choice("--reason R", reason_, {"abandoned", "timeout", "declared"}, "How it ends");
    arguments.Texts("--winner SEAT", winners_,
                    "A seat that wins; by default, those ranked 1, or none");
    arguments.Text("--ranks LIST", ranks_, "Each seat's place, from 1, such as 2,1,3");
    arguments.Text("--scores LIST", scores_, "Each seat's score, such as 40,52.5,0");
  }

  absl::StatusOr<Exit> Run() override {
    v1::EndReason reason{};
    v1::EndReason_Parse("END_REASON_" + absl::AsciiStrToUpper(reason_), &reason);
    v1::Ending& end = *request_.mutable_end();
    end.set_reason(reason);
    RETURN_IF_ERROR(ReadNumbers("--winner", "a seat's number", winners_, *end.mutable_winners()));
    RETURN_IF_ERROR(ReadNumbers("--ranks", "a rank", SplitList(ranks_), *end.mutable_ranks()));
    RETURN_IF_ERROR(ReadNumbers("--scores", "a number", SplitList(scores_), *end.mutable_scores()));
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto ended, client().Call(request_));
    const v1::Match& match = ended.match();
    PrintResult(JsonLine().AddFields(match).Add("duplicate", ended.duplicate()),
                "{} {} after turn {}: {}.", match.match(),
                ended.duplicate() ? "had already ended" : "has ended", match.turns(),
                OutcomeText(match.outcome(), match.seats(), match.players()));
    if (!json()) PrintPlaces(match.outcome(), match.players());
    return Exit::kOk;
  }

 private:
  v1::EndMatchRequest request_;
  std::string reason_ = "abandoned";
  std::vector<std::string> winners_;
  std::string ranks_;
  std::string scores_;
};

}  // namespace

void AddEnd(CommandLine& commands) {
  commands.Add("end", "End an open match, as support", "end m1 --reason timeout --winner 1",
               std::make_unique<EndCommand>());
}

}  // namespace scoresheet::cli
