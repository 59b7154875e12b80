#include "absl/strings/escaping.h"
#include "engine/core/endings.h"
#include "google/protobuf/util/time_util.h"
#include "services/audit/case_file/check.h"
#include "services/audit/case_file/format.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/commands/receipt_file.h"
#include "tools/cli/program.h"

namespace scoresheet::cli {
namespace {

class ExportCaseCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", match_, "The id of a finished match");
    arguments.Path("-o,--output FILE", path_, "Write there instead of to standard output");
    arguments.Switch("--anonymous", anonymous_, "Leave out its players and labels");
    arguments.Switch("--all-labels", all_labels_, "Put in its private labels too");
    arguments.Exclude("--anonymous", "--all-labels");
    arguments.Switch("--force", force_, "Export it even if an open match has the same seed");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    OutputFile output;
    RETURN_IF_ERROR(output.Open(path_));
    v1::ExportCaseRequest request;
    request.set_match(match_);
    request.set_anonymous(anonymous_);
    request.set_all_labels(all_labels_);
    request.set_force(force_);
    uint64_t bytes = 0;
    RETURN_IF_ERROR(client().Stream(request, [&](const v1::ExportCaseResponse& page) {
      bytes += page.data().size();
      return output.Write(page.data());
    }));
    RETURN_IF_ERROR(output.Commit());
    if (path_.empty() || path_ == "-") return Exit::kOk;
    PrintResult(JsonLine().Add("match", match_).Add("bytes", bytes),
                "Wrote {} ({}). `scoresheet key` prints the key that checks it.", path_,
                Count(bytes, "byte"));
    return Exit::kOk;
  }

 private:
  std::string match_;
  std::string path_;
  bool anonymous_ = false;
  bool all_labels_ = false;
  bool force_ = false;
};

std::string WitnessText(const v1::Match& match) {
  switch (match.origin()) {
    case v1::ORIGIN_LIVE:
      return "live: the server witnessed each event";
    case v1::ORIGIN_IMPORTED:
      return "imported: the server did NOT witness it; its moves and times are the uploader's word";
    case v1::ORIGIN_SIMULATED:
      return "simulated: bots played it, and the server did NOT witness it";
    case v1::ORIGIN_FORKED:
      return fmt::format("forked: a copy of match {} up to turn {}, and NOT that match's record",
                         match.parent().match(), match.parent().turn());
    default:
      return "unknown";
  }
}

std::string SenderName(const Event& event) {
  if (event.sender == Sender::kSeat) return fmt::format("seat {}", event.seat);
  return event.sender == Sender::kReferee ? "referee" : "server";
}

std::string SenderText(const Event& event) {
  return (event.sender == Sender::kSeat ? "" : "the ") + SenderName(event);
}

// Values are never cut short: what matters may lie at the end of one.
void PrintCaseChanges(const std::vector<v1::FieldChange>& changes) {
  const auto value = [](const std::string& json) { return json.empty() ? "(none)" : json; };
  for (const v1::FieldChange& change : changes) {
    Say("             {}: {} -> {}", change.path(), value(change.before()), value(change.after()));
  }
}

void PrintCaseTerms(const ProvenCase& proven) {
  if (proven.setup != "{}") Say("  Setup    {}", proven.setup);
  Say("  Profile  {}", proven.profile_changes.empty() ? "the default" : "NOT the default:");
  PrintCaseChanges(proven.profile_changes);
  for (const ProvenSwap& swap : proven.swaps) {
    Say("  Swap     after turn {}, proposed by {}{}", swap.turn, SenderText(swap.proposal),
        swap.changes.empty() ? ", which changed nothing" : ":");
    PrintCaseChanges(swap.changes);
  }
}

std::string LeaveReason(const Event& leave) {
  return v1::EndReason_Name(ReadLeave(leave).value_or(v1::END_REASON_UNSPECIFIED));
}

void PrintLeavesAndTimers(const ProvenCase& proven) {
  for (const Event& leave : proven.leaves) {
    Say("  Leave    seat {} at turn {} ({}), sent by {}", leave.seat, leave.turn,
        EnumWord(LeaveReason(leave)), SenderText(leave));
  }
  if (proven.timers_fired > 0) Say("  Timers   {} ran out", Grouped(proven.timers_fired));
  if (proven.timers_dropped > 0) {
    Say("  Timers   {} DROPPED: the record says that the rules failed, which is not checked",
        Grouped(proven.timers_dropped));
  }
}

void PrintCaseJson(const ProvenCase& proven) {
  const auto swap_json = [](const ProvenSwap& swap) {
    JsonLine line;
    line.Add("turn", swap.turn).Add("proposed_by", SenderName(swap.proposal));
    return line.AddJson("changes", JsonLine::Array(swap.changes, JsonLine::Object)).Text();
  };
  const auto leave_json = [](const Event& leave) {
    JsonLine line;
    line.Add("turn", leave.turn).Add("seat", leave.seat).Add("reason", LeaveReason(leave));
    return line.Add("sent_by", SenderName(leave)).Text();
  };
  JsonLine()
      .Add("passed", true)
      .AddFields(proven.match, {"setup", "profile"})
      .Add("log_only", proven.log_only)
      .Add("key", KeyName(proven.signer))
      .AddJson("setup", proven.setup)
      .AddJson("profile_changes", JsonLine::Array(proven.profile_changes, JsonLine::Object))
      .AddJson("profile_swaps", JsonLine::Array(proven.swaps, swap_json))
      .AddJson("leaves", JsonLine::Array(proven.leaves, leave_json))
      .Add("timers_fired", proven.timers_fired)
      .Add("timers_dropped", proven.timers_dropped)
      .Add("ended_by", proven.ending ? SenderName(*proven.ending) : "rules")
      .Print();
}

void PrintCase(const ProvenCase& proven, const std::optional<v1::SignedReceipt>& receipt) {
  const v1::Match& match = proven.match;
  const std::string players = PlayersText(match.players());
  Say("Passed: the signature, the chain and the seed commitment hold, and {} replay as recorded.",
      Count(match.events(), "event"));
  Say("  Match    {}, {} version {}, stored {} UTC", match.match(), match.game(), match.version(),
      TimeText(match.created_at()));
  if (!players.empty()) Say("  Players  {}", players);
  Say("  Outcome  {} after {}{}", OutcomeText(match.outcome(), match.seats(), match.players()),
      Count(match.turns(), "turn"), match.swapped() ? ", with the profile swapped" : "");
  if (match.voided()) Say("           VOIDED by a verdict: this outcome does not count");
  PrintPlaces(match.outcome(), match.players(), /*indent=*/11);
  PrintLeavesAndTimers(proven);
  Say("  Ended by {}",
      proven.ending ? SenderText(*proven.ending) + ", NOT by the rules" : "the rules");
  PrintCaseTerms(proven);
  if (proven.log_only)
    Say("  Rules    none: only the record was checked, NOT that the play was legal");
  Say("  Origin   {}", WitnessText(match));
  Say("  Seed     {}, {}", absl::BytesToHexString(match.raw_seed()),
      match.seed_source() == v1::SEED_SOURCE_SERVER ? "drawn by the server"
                                                    : "brought by a caller");
  Say("  Signed   {} UTC, with key {}",
      TimeText(google::protobuf::util::TimeUtil::MillisecondsToTimestamp(proven.exported_at_ms)),
      KeyName(proven.signer));
  if (receipt) Say("  Receipt  agrees, up to event {}", receipt->events());
}

class VerifyCaseCommand final : public JsonCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Path("FILE", path_, "The case file, or - for standard input");
    arguments.Path("--key PEM", key_path_, "A file with the studio's public key, or several");
    arguments.Require("--key");
    arguments.Path("--receipt FILE", receipt_path_, "A signed receipt that it must agree with");
    DeclareJson(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    ASSIGN_OR_RETURN(const std::vector<PublicKey> keys, ReadKeys());
    std::optional<v1::SignedReceipt> receipt;
    if (!receipt_path_.empty()) {
      ASSIGN_OR_RETURN(receipt, ReadReceiptFile(receipt_path_));
    }
    ASSIGN_OR_RETURN(const std::string file, ReadSmallFile(path_, "a case file", kCaseFileBytes));

    const absl::StatusOr<ProvenCase> proven = CheckCase(file, keys, Games(), receipt);
    if (!proven.ok()) return Fail(proven.status());
    if (json()) {
      PrintCaseJson(*proven);
    } else {
      PrintCase(*proven, receipt);
    }
    return Exit::kOk;
  }

 private:
  absl::StatusOr<std::vector<PublicKey>> ReadKeys() const {
    ASSIGN_OR_RETURN(const std::string pems, ReadTextFile(key_path_, "a key file", limits::kMiB));
    absl::StatusOr<std::vector<PublicKey>> keys = ReadPublicPems(pems);
    if (keys.ok()) return keys;
    return CouldNotRun(fmt::format("--key {}: {}", key_path_, MessageOf(keys.status())));
  }

  absl::StatusOr<Exit> Fail(const absl::Status& fault) const {
    if (ReasonOf(fault) == v1::REASON_UNKNOWN_GAME) {
      return CouldNotRun(fmt::format("{} is well signed, but this program cannot replay it: {}",
                                     path_, MessageOf(fault)));
    }
    PrintResult(JsonLine().Add("passed", false).Add("reason", MessageOf(fault)), "FAILED: {}: {}.",
                path_, MessageOf(fault));
    return Exit::kFinding;
  }

  std::string path_;
  std::string key_path_;
  std::string receipt_path_;
};

}  // namespace

void AddCases(CommandLine& commands) {
  commands.AddGroup("case", "Make and check case files: evidence for an outsider",
                    "case export m1 -o m1.case");
  commands.Add("case export", "Write a finished match as one signed file",
               "case export m1 -o m1.case", std::make_unique<ExportCaseCommand>());
  commands.Add("case verify", "Check a case file, with no server or store",
               "case verify m1.case --key studio.pem", std::make_unique<VerifyCaseCommand>());
}

}  // namespace scoresheet::cli
