#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/totals.h"
#include "tools/cli/table_output.h"

namespace scoresheet::cli {
namespace {

Record CombatRecord(const v1::SummariseMatchResponse& summary, const char* role,
                    const v1::CombatTotals& row) {
  const auto total = [&row](const char* name, int64_t held) {
    return NamedCell{name, Cell::Number(ExactTotal(row, name, held))};
  };
  return {{"match", summary.match()},
          {"role", role},
          {"name", row.name()},
          total("dealt", row.dealt()),
          total("taken", row.taken()),
          total("absorbed", row.absorbed()),
          total("healed", row.healed()),
          {"triggers", row.triggers()},
          total("total_value", row.total_value()),
          {"reported", summary.reported()}};
}

void PrintCombatTables(const v1::SummariseMatchResponse& summary) {
  Say("Match {}, to turn {}.", summary.match(), summary.turn());
  if (summary.reported()) Say("Its effects are as clients reported them: no rules derived them.");
  if (summary.sources().empty()) return Say("It has no damage, healing or relic effect.");

  TextTable fighters{"FIGHTER", ">DEALT", ">TAKEN", ">ABSORBED", ">HEALED"};
  for (const v1::CombatTotals& row : summary.fighters()) {
    fighters.Add(
        {row.name(), ExactTotal(row, "dealt", row.dealt()), ExactTotal(row, "taken", row.taken()),
         ExactTotal(row, "absorbed", row.absorbed()), ExactTotal(row, "healed", row.healed())});
  }
  if (!summary.fighters().empty()) Write("\n" + fighters.Take());

  TextTable sources{"SOURCE", ">DEALT", ">ABSORBED", ">HEALED", ">TRIGGERS", ">THEIR TOTAL"};
  for (const v1::CombatTotals& row : summary.sources()) {
    sources.Add({row.name(), ExactTotal(row, "dealt", row.dealt()),
                 ExactTotal(row, "absorbed", row.absorbed()),
                 ExactTotal(row, "healed", row.healed()), std::to_string(row.triggers()),
                 ExactTotal(row, "total_value", row.total_value())});
  }
  Write("\n" + sources.Take());
}

class SummaryCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    choice_.Declare(arguments);
    viewer_.Declare(arguments);
    output_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(choice_.Check());
    RETURN_IF_ERROR(output_.Open(json()));
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    if (output_.wanted()) output_.Start(CombatRecord({}, "", {}));

    Exit exit = Exit::kOk;
    RETURN_IF_ERROR(choice_.ForEach(
        client(), [&](const std::string& id) { return ContinueAfterFinding(Summarise(id), exit); },
        exit));
    RETURN_IF_ERROR(output_.Commit());
    return exit;
  }

 private:
  absl::Status Summarise(const std::string& id) {
    v1::SummariseMatchRequest request;
    request.set_match(id);
    *request.mutable_viewer() = viewer_.Get();
    ASSIGN_OR_RETURN(const v1::SummariseMatchResponse summary, client().Call(request));
    if (output_.wanted()) {
      for (const auto& row : summary.fighters()) output_.Add(CombatRecord(summary, "fighter", row));
      for (const auto& row : summary.sources()) output_.Add(CombatRecord(summary, "source", row));
    } else if (json()) {
      JsonLine().AddFields(summary).Print();
    } else {
      if (std::exchange(printed_, true)) Write("\n");
      PrintCombatTables(summary);
    }
    return CheckOutput();
  }

  MatchSelection choice_;
  ViewerOptions viewer_;
  TableOutput output_;

  bool printed_ = false;
};

}  // namespace

void AddSummary(CommandLine& commands) {
  commands.Add("summary", "Total a match's damage and healing, by fighter and by source",
               "summary duel --data store", std::make_unique<SummaryCommand>());
}

}  // namespace scoresheet::cli
