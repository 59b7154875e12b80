#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

std::string TurnsText(const v1::VerifyFailure& failure) {
  if (failure.last_turn() <= failure.turn()) return std::to_string(failure.turn());
  return fmt::format("{} to {}", failure.turn(), failure.last_turn());
}

void PrintVerdict(const v1::VerifyResponse& totals) {
  const std::string matches = Count(totals.matches(), "match", "matches");
  const std::string events = Count(totals.events(), "event");
  if (totals.passed()) {
    Say("Passed: {} and {} replay exactly as recorded.", matches, events);
  } else {
    Say("FAILED: {} of {} ({} compared).", Grouped(totals.failed()), matches, events);
  }
  if (totals.tombstones() > 0) {
    Say("For {}, only the tombstone's signature was checked.",
        Count(totals.tombstones(), "pruned match", "pruned matches"));
  }
  if (totals.log_only() > 0) {
    Say("For {}, only the record was checked: no rules judged the play.",
        Count(totals.log_only(), "log-only match", "log-only matches"));
  }
  if (totals.swapped() > 0) {
    Say("The profile was swapped during {}.", Count(totals.swapped(), "match", "matches"));
  }
  if (totals.voided() > 0)
    Say("Support has voided {}.", Count(totals.voided(), "match", "matches"));
}

class VerifyCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override { choice_.Declare(arguments); }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(choice_.Check());
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::VerifyRequest request;
    request.mutable_matches()->Add(choice_.ids.begin(), choice_.ids.end());
    request.set_all(choice_.all);
    if (choice_.all) *request.mutable_filter() = choice_.filter.Get();

    TextTable table{"MATCH", ">TURN", "WHAT IS WRONG"};
    v1::VerifyResponse totals;
    RETURN_IF_ERROR(client().Stream(request, [&](const v1::VerifyResponse& step) {
      for (const v1::VerifyFailure& failure : step.failures()) {
        PrintRow(failure, table, {failure.match(), TurnsText(failure), failure.reason()});
      }
      Write(table.Take());
      ShowProgress(fmt::format("{} and {} checked", Count(step.matches(), "match", "matches"),
                               Count(step.events(), "event")));
      totals = step;
      return CheckOutput();
    }));

    if (json()) JsonLine().AddFields(totals, {"failures", "done"}).Print();
    if (totals.matches() == 0) {
      Remark("Nothing was checked, because no match was found. That is not a pass.");
    } else if (!json()) {
      PrintVerdict(totals);
    }
    return totals.passed() ? Exit::kOk : Exit::kFinding;
  }

 private:
  MatchSelection choice_;
};

}  // namespace

void AddVerify(CommandLine& commands) {
  commands.Add("verify", "Replay matches, and compare each turn with its record",
               "verify --all --data store", std::make_unique<VerifyCommand>());
}

}  // namespace scoresheet::cli
