#include <fmt/format.h>

#include <optional>
#include <string>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

std::string ResultText(const v1::PlayerMatch& entry) {
  const v1::Match& match = entry.match();
  const v1::Outcome& outcome = match.outcome();
  const auto seat = static_cast<int>(entry.seats(0));
  if (!match.finished()) return "open";
  std::string text = entry.won() ? "won" : "lost";
  if (outcome.winners().empty() && match.seats() > 1) text = "no winner";
  if (seat < outcome.ranks_size()) text += fmt::format(", rank {}", outcome.ranks(seat));
  if (seat < outcome.scores_size()) text += fmt::format(", score {}", outcome.scores(seat));
  if (match.has_parent()) text += ", a fork";
  return match.voided() ? text + ", void" : text;
}

std::string DisputeText(const v1::Dispute& dispute) {
  return dispute.has_verdict() ? EnumWord(v1::Finding_Name(dispute.verdict().finding())) : "open";
}

void PrintRecord(const std::string& player, const v1::StreamPlayerRecordResponse& record,
                 uint32_t limit) {
  const v1::PlayerTotals& totals = record.totals();
  Say("{}: {}, {}, {} open, {} void. {}, {}, {}.", player,
      Count(totals.matches(), "match", "matches"), Count(totals.wins(), "win"),
      Grouped(totals.open()), Grouped(totals.voided()), Count(totals.refusals(), "refusal"),
      Count(totals.desyncs(), "desync"), Count(totals.disputes(), "dispute"));

  TextTable matches{"MATCH", "GAME", "STORED (UTC)", ">SEAT", "RESULT", ">REFUSALS"};
  TextTable refusals{"REFUSED IN", "TIME (UTC)", ">AFTER TURN", "BECAUSE"};
  TextTable desyncs{"DESYNC IN", ">SEAT", ">TURN", "DIFFERS FROM"};
  TextTable disputes{"DISPUTE ABOUT", "TICKET", "OPENED (UTC)", "STATE"};
  const auto add_refusal = [&refusals](const std::string& where, const v1::Attempt& attempt) {
    refusals.Add(
        {where, TimeText(attempt.at()), std::to_string(attempt.turn()), attempt.error().message()});
  };
  for (const v1::Attempt& upload : record.refused_uploads())
    add_refusal("upload " + upload.match(), upload);
  uint32_t place = 0;
  uint64_t hidden = 0;
  for (const v1::PlayerMatch& entry : record.history()) {
    const std::string& id = entry.match().match();
    if (++place > limit && entry.refusals() == 0 && !entry.has_desync() &&
        entry.disputes().empty() && !entry.match().voided()) {
      ++hidden;
      continue;
    }
    matches.Add({id, entry.match().game(), TimeText(entry.match().created_at()),
                 fmt::to_string(fmt::join(entry.seats(), ",")), ResultText(entry),
                 Grouped(entry.refusals())});
    for (const v1::Attempt& attempt : entry.last_refusals()) add_refusal(id, attempt);
    if (const v1::Desync& desync = entry.desync(); entry.has_desync()) {
      desyncs.Add({id, std::to_string(desync.seat()), std::to_string(desync.turn()),
                   desync.basis() == v1::BASIS_UNDECIDED
                       ? "another seat"
                       : "the " + EnumWord(v1::Basis_Name(desync.basis()))});
    }
    for (const v1::Dispute& dispute : entry.disputes()) {
      disputes.Add({id, dispute.ticket(), TimeText(dispute.opened_at()), DisputeText(dispute)});
    }
  }
  for (TextTable* table : {&matches, &refusals, &desyncs, &disputes}) {
    if (const std::string rows = table->Take(); !rows.empty()) Write("\n" + rows);
    if (table == &matches && hidden > 0) Say("and {} older, with nothing amiss", Grouped(hidden));
  }
}

class PlayerCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("ID", *request_.mutable_player(), "The player's id");
    arguments.Number("--show N", shown_, 0,
                     "The newest matches to show, besides any with something amiss");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::StreamPlayerRecordResponse record;
    RETURN_IF_ERROR(client().Stream(request_, [&](const v1::StreamPlayerRecordResponse& page) {
      record.MergeFrom(page);
      ShowProgress(Count(page.totals().matches(), "match", "matches"));
      return absl::OkStatus();
    }));
    if (json()) {
      JsonLine()
          .Add("player", request_.player())
          .AddFields(record.totals())
          .AddFields(record, {"totals"})
          .Print();
    } else {
      PrintRecord(request_.player(), record, shown_.value_or(kMatchesShown));
    }
    Exit exit = Exit::kOk;
    ReportMissed(record.missed_matches(), exit);
    return exit;
  }

 private:
  static constexpr uint32_t kMatchesShown = 20;

  v1::StreamPlayerRecordRequest request_;
  std::optional<uint32_t> shown_;
};

}  // namespace

void AddPlayer(CommandLine& commands) {
  commands.Add("player", "Show a player's matches, refusals, desyncs and disputes", "player ann",
               std::make_unique<PlayerCommand>());
}

}  // namespace scoresheet::cli
