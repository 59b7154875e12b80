#include "absl/strings/str_join.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

class RulesListCommand final : public ClientCommand {
 public:
  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kIfAny));
    v1::ListRulesetsResponse list;
    RETURN_IF_ERROR(client().List(v1::ListRulesetsRequest(), [&](const auto& page) {
      list.MergeFrom(page);
      return absl::OkStatus();
    }));
    TextTable table{"GAME", "VERSION", "SEATS", "SUMMARY"};
    for (const v1::Ruleset& ruleset : list.rulesets()) {
      std::string seats = std::to_string(ruleset.min_seats());
      if (ruleset.max_seats() > ruleset.min_seats())
        seats += fmt::format(" to {}", ruleset.max_seats());
      std::string mark = ruleset.draft() ? "(draft) " : "";
      if (ruleset.retired()) mark = "(retired) ";
      PrintRow(ruleset, table,
               {ruleset.name(), ruleset.version(), seats, mark + ruleset.summary()});
    }
    Write(table.Take());
    return Exit::kOk;
  }
};

class RetireCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("GAME", *request_.mutable_game(), "The game's name");
    arguments.Text("VERSION", *request_.mutable_version(), "As `rules list` gives it");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto retired, client().Call(request_));
    const std::string& newest = retired.newest_version();
    JsonLine line;
    line.Add("name", request_.game()).Add("version", request_.version()).AddFields(retired);
    PrintResult(line, "Retired version {} of {}. {}.", request_.version(), request_.game(),
                newest.empty() ? "It has no other for new matches" : "New matches get " + newest);
    return Exit::kOk;
  }

 private:
  v1::RetireRulesetRequest request_;
};

class CatalogueCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("GAME", *request_.mutable_game(), "The game's name");
    arguments.Number("--stacks N", stacks_, 1, "Describe each thing at this stack count");
    arguments.Path("--profile FILE", profile_path_, "JSON: what differs from the default profile");
    arguments.Text("--version V", *request_.mutable_version(), "By default, the newest");
  }

  absl::StatusOr<Exit> Run() override {
    request_.set_stacks(*stacks_);
    ASSIGN_OR_RETURN(*request_.mutable_profile(), ReadPayloadFile(profile_path_));
    RETURN_IF_ERROR(Connect(StoreUse::kIfAny));
    ASSIGN_OR_RETURN(const auto catalogue, client().Call(request_));
    for (const v1::CatalogueEntry& entry : catalogue.entries()) PrintItem(entry, PrintEntry);
    if (!json()) Say("{}.", Count(catalogue.entries_size(), "entry", "entries"));
    return Exit::kOk;
  }

 private:
  static void PrintEntry(const v1::CatalogueEntry& entry) {
    Say("{} ({} {}{}{})", entry.name(), entry.kind(), entry.id(),
        entry.recipe().empty() ? "" : " = ", absl::StrJoin(entry.recipe(), " + "));
    Write(Indented(Wrapped(entry.description(), 76), 4) + "\n");
  }

  v1::GetCatalogueRequest request_;
  std::optional<uint32_t> stacks_ = 1;
  std::string profile_path_;
};

}  // namespace

void AddRules(CommandLine& commands) {
  commands.AddGroup("rules", "List the games and what is in them, or add your own", "rules list");
  commands.Add("rules list", "List every version of every game", "rules list",
               std::make_unique<RulesListCommand>());
  commands.Add("rules retire", "Close a version of a script to new matches",
               "rules retire nim VERSION", std::make_unique<RetireCommand>());
  commands.Add("rules catalogue", "Describe a game's relics, runes or skills, with their numbers",
               "rules catalogue relics --stacks 5", std::make_unique<CatalogueCommand>());
}

}  // namespace scoresheet::cli
