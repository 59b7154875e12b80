#include <fmt/format.h>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

std::string OpponentText(const v1::Desync& desync) {
  if (desync.basis() == v1::BASIS_RULES) return "the rules";
  if (desync.basis() == v1::BASIS_REFEREE) return "the referee";
  return fmt::format("seat{} {}", desync.other_seats_size() == 1 ? "" : "s",
                     fmt::join(desync.other_seats(), ", "));
}

// A majority is only a vote: seats with the same bug outvote a correct one.
std::string_view FindingText(v1::Basis basis) {
  if (basis == v1::BASIS_MAJORITY) return "is outvoted by";
  return basis == v1::BASIS_UNDECIDED ? "differs from" : "is wrong, against";
}

void PrintFieldDifferences(const v1::Desync& desync) {
  if (desync.fields().empty()) {
    Say("  reported  {}", desync.reported_hash());
    Say("  expected  {}", desync.expected_hash());
    Say("  {}", desync.views_compared()
                    ? "The views are the same, so the fault lies in how the hash is computed."
                    : "To see the fields, report the whole view of this turn.");
    return;
  }
  TextTable table{"FIELD", "REPORTED", "EXPECTED"};
  const auto shown = [](const std::string& json) { return json.empty() ? "(absent)" : json; };
  for (const v1::FieldDifference& field : desync.fields()) {
    table.Add({field.path(), shown(field.reported()), shown(field.expected())});
  }
  Write(Indented(table.Take(), 2));
  const uint32_t more = desync.differing_fields() - desync.fields_size();
  if (more > 0) Say("  and {}", Count(more, "more field"));
}

void PrintDesync(const v1::Desync& desync) {
  const std::string who = desync.referee() ? "the referee" : fmt::format("seat {}", desync.seat());
  const std::string history =
      desync.has_last_agreed_turn()
          ? fmt::format("It last agreed at turn {}.", desync.last_agreed_turn())
          : "The fault may be older than this report.";
  Say("Turn {}: {} {} {}. {}", desync.turn(), who, FindingText(desync.basis()),
      OpponentText(desync), history);
  PrintFieldDifferences(desync);
}

// For a search that found nothing, which covers only the turns that it compared.
void PrintCoverage(const v1::FindDesyncResponse& found) {
  Say("{}: {} compared with {}, at {} of {}.",
      found.uncompared() == 0 ? "No desync" : "Only partly checked",
      Count(found.compared(), "report"), found.log_only() ? "each other" : "the rules",
      Grouped(found.turns_compared()), Count(found.turns(), "turn"));
  if (found.last_compared_turn() < found.turns()) {
    Say("Nothing is known of the turns after turn {}.", found.last_compared_turn());
  }
  if (found.uncompared() > 0) {
    Say("Not compared: {} at a turn that no one else reported.",
        Count(found.uncompared(), "report"));
  }
}

class DesyncCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", match_, "The match's id");
    arguments.Number("--from N", from_turn_, 0, "Pass over the turns before this one");
    viewer_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const v1::FindDesyncResponse found, Search());
    for (const v1::Desync& desync : found.desyncs()) PrintItem(desync, PrintDesync);
    if (json()) {
      JsonLine line;
      line.Add("match", match_).Add("compared", found.compared()).Add("log_only", found.log_only());
      line.Add("differing", found.desyncs_size()).Add("uncompared", found.uncompared());
      line.Add("turns", found.turns()).Add("turns_compared", found.turns_compared());
      line.AddJson("last_compared_turn", found.has_last_compared_turn()
                                             ? std::to_string(found.last_compared_turn())
                                             : "null");
      line.Print();
    } else {
      PrintConclusion(found);
    }
    if (found.compared() == 0) {
      Remark("Nothing was compared, because {}. That is not a pass.",
             found.log_only() ? "no turn has two reports" : "there are no reports");
    }
    const bool compared_all = found.compared() > 0 && found.uncompared() == 0;
    return compared_all && found.desyncs().empty() ? Exit::kOk : Exit::kFinding;
  }

 private:
  absl::StatusOr<v1::FindDesyncResponse> Search() {
    v1::FindDesyncRequest request;
    request.set_match(match_);
    request.set_from_turn(from_turn_.value_or(0));
    *request.mutable_viewer() = viewer_.Get();
    for (v1::FindDesyncResponse before;;) {
      ASSIGN_OR_RETURN(v1::FindDesyncResponse found, client().Call(request));
      found.set_compared(before.compared() + found.compared());
      found.set_uncompared(before.uncompared() + found.uncompared());
      found.set_turns_compared(before.turns_compared() + found.turns_compared());
      if (before.has_last_compared_turn() && !found.has_last_compared_turn()) {
        found.set_last_compared_turn(before.last_compared_turn());
      }
      if (!found.has_next_turn()) return found;
      ShowProgress(Count(found.compared(), "report") + " compared");
      request.set_from_turn(found.next_turn());
      before = std::move(found);
    }
  }

  static void PrintConclusion(const v1::FindDesyncResponse& found) {
    if (found.compared() == 0) return;
    if (found.desyncs().empty()) {
      PrintCoverage(found);
    } else if (found.desyncs(0).basis() == v1::BASIS_UNDECIDED) {
      Say("With no majority, nothing shows which seat is wrong. The referee's report would.");
    }
  }

  std::string match_;
  std::optional<uint32_t> from_turn_;
  ViewerOptions viewer_;
};

}  // namespace

void AddDesync(CommandLine& commands) {
  commands.Add("desync", "Find the turn, the seat and the field where a client went wrong",
               "desync m1 --data store", std::make_unique<DesyncCommand>());
}

}  // namespace scoresheet::cli
