#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

std::vector<std::string> MatchRow(const v1::Match& match) {
  return {match.match(),
          match.game(),
          EnumWord(v1::Origin_Name(match.origin())),
          std::to_string(match.turns()),
          PlacedOutcomeText(match.outcome(), match.seats()) +
              (match.swapped() ? ", profile swapped" : "") + (match.voided() ? ", voided" : ""),
          PlayersText(match.players())};
}

class MatchesCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    filter_.Declare(arguments);
    arguments.Switch("--newest", newest_, "List the newest first");
    arguments.Number("--limit N", limit_, 1, "Stop after N matches");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::ListMatchesRequest request;
    *request.mutable_filter() = filter_.Get();
    request.mutable_viewer()->mutable_auditor();
    TextTable table{"MATCH", "GAME", "ORIGIN", ">TURNS", "OUTCOME", "PLAYERS"};
    uint64_t matches = 0;
    Exit exit = Exit::kOk;
    request.set_newest_first(newest_);
    do {
      if (limit_) request.set_page_size(*limit_ - matches);
      ASSIGN_OR_RETURN(const v1::ListMatchesResponse page, client().Call(request));
      for (const v1::Match& match : page.matches()) {
        PrintRow(match, table, MatchRow(match));
      }
      matches += page.matches_size();
      Write(table.Take());
      RETURN_IF_ERROR(CheckOutput());
      ReportMissed(page.missed_matches(), exit);
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty() && matches != limit_);
    if (!json()) Say("{}.", Count(matches, "match", "matches"));
    return exit;
  }

 private:
  FilterOptions filter_;
  bool newest_ = false;
  std::optional<uint32_t> limit_;
};

}  // namespace

void AddMatches(CommandLine& commands) {
  commands.Add("matches", "Find matches by player, time, game, label or outcome",
               "matches --game chess --player ann", std::make_unique<MatchesCommand>());
}

}  // namespace scoresheet::cli
