#include "absl/strings/ascii.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

// "open", "upheld, match voided".
std::string StateText(const v1::Dispute& dispute) {
  if (!dispute.has_verdict()) return "open";
  return EnumWord(v1::Finding_Name(dispute.verdict().finding())) +
         (dispute.verdict().void_match() ? ", match voided" : "");
}

void PrintHeadline(const v1::Dispute& dispute) {
  Say("Dispute {} about {}{}: {}.", dispute.ticket(), dispute.match(),
      dispute.has_turn() ? fmt::format(", turn {}", dispute.turn()) : "", StateText(dispute));
}

void PrintEntry(const v1::DisputeEntry& entry) {
  constexpr size_t kNoteIndent = 5;
  constexpr size_t kNoteWidth = 90;
  std::string what = EnumWord(v1::DisputeEntryKind_Name(entry.kind()));
  if (entry.redacts() != 0) what += fmt::format(" of entry {}", entry.redacts());
  if (!entry.author().empty()) what += ", by " + entry.author();
  Say("{:>3}  {}  {}{}", entry.entry(), TimeText(entry.at()), what,
      entry.redacted() ? " (redacted)" : "");
  if (!entry.note().empty()) Write(Indented(Wrapped(entry.note(), kNoteWidth), kNoteIndent));
}

// A command on one dispute.
template <typename Request>
class DisputeCommand : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", *request_.mutable_match(), "The match's id");
    arguments.Text("TICKET", *request_.mutable_ticket(), "The id of your own ticket");
  }

 protected:
  absl::StatusOr<ResponseTo<Request>> Call() {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    return client().Call(request_);
  }

  // Makes a change, and has `say` print it.
  template <typename Tell>
  absl::StatusOr<Exit> Change(Tell say) {
    ASSIGN_OR_RETURN(const auto changed, Call());
    if (json()) {
      JsonLine().AddFields(changed.dispute()).AddFields(changed, {"dispute"}).Print();
      return Exit::kOk;
    }
    if (changed.duplicate()) Remark("This was done before, and nothing has changed.");
    say(changed);
    return Exit::kOk;
  }

  Request request_;
};

class OpenDisputeCommand final : public DisputeCommand<v1::OpenDisputeRequest> {
 public:
  void DeclareOptions(Arguments& arguments) override {
    DisputeCommand::DeclareOptions(arguments);
    arguments.Number("--turn N", turn_, 0, "The turn in question; by default, the whole match");
    arguments.Text("--note TEXT", *request_.mutable_note(), "The complaint");
  }

  absl::StatusOr<Exit> Run() override {
    if (turn_) request_.set_turn(*turn_);
    return Change([](const auto& opened) { PrintHeadline(opened.dispute()); });
  }

 private:
  std::optional<uint32_t> turn_;
};

class DisputeNoteCommand final : public DisputeCommand<v1::AddDisputeNoteRequest> {
 public:
  void DeclareOptions(Arguments& arguments) override {
    DisputeCommand::DeclareOptions(arguments);
    arguments.Text("TEXT", *request_.mutable_note(), "The note");
    arguments.Text("--id ID", *request_.mutable_note_id(),
                   "Your own id for it, so that it is added once however late you retry");
  }

  absl::StatusOr<Exit> Run() override {
    return Change([](const auto& added) { Say("The note is entry {}.", added.entry()); });
  }
};

class RedactCommand final : public DisputeCommand<v1::RedactDisputeNoteRequest> {
 public:
  void DeclareOptions(Arguments& arguments) override {
    DisputeCommand::DeclareOptions(arguments);
    arguments.Number("ENTRY", entry_, 1, "The entry's number, as `dispute show` prints it");
  }

  absl::StatusOr<Exit> Run() override {
    request_.set_entry(entry_.value_or(0));
    return Change([this](const auto&) { Say("Entry {} is redacted.", request_.entry()); });
  }

 private:
  std::optional<uint32_t> entry_;
};

class ResolveCommand final : public DisputeCommand<v1::ResolveDisputeRequest> {
 public:
  void DeclareOptions(Arguments& arguments) override {
    DisputeCommand::DeclareOptions(arguments);
    arguments.Choice("--verdict V", finding_, {"upheld", "rejected", "inconclusive"},
                     "What becomes of the complaint");
    arguments.Require("--verdict");
    arguments.Switch("--void", void_, "Void the match, for ever; if it is open, end it first");
    arguments.Text("--note TEXT", *request_.mutable_note(), "The reasoning");
  }

  absl::StatusOr<Exit> Run() override {
    v1::Finding finding{};
    v1::Finding_Parse("FINDING_" + absl::AsciiStrToUpper(finding_), &finding);
    request_.mutable_verdict()->set_finding(finding);
    request_.mutable_verdict()->set_void_match(void_);
    return Change([](const auto& resolved) { PrintHeadline(resolved.dispute()); });
  }

 private:
  std::string finding_;
  bool void_ = false;
};

class ShowDisputeCommand final : public DisputeCommand<v1::GetDisputeRequest> {
 public:
  absl::StatusOr<Exit> Run() override {
    ASSIGN_OR_RETURN(const auto found, Call());
    PrintItem(found.dispute(), [](const v1::Dispute& dispute) {
      PrintHeadline(dispute);
      for (const v1::DisputeEntry& entry : dispute.entries()) PrintEntry(entry);
    });
    return Exit::kOk;
  }
};

class ListDisputesCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text(
        "--match M", [this](auto& match) { request_.set_match(match); },
        "Only those about this match");
    arguments.Text(
        "--ticket T", [this](auto& ticket) { request_.set_ticket(ticket); },
        "Only those with this ticket");
    arguments.Switch("--open", open_, "Only those that await a verdict");
    arguments.Switch("--resolved", resolved_, "Only those that have one");
    arguments.Exclude("--open", "--resolved");
  }

  absl::StatusOr<Exit> Run() override {
    if (open_) request_.set_state(v1::DISPUTE_STATE_OPEN);
    if (resolved_) request_.set_state(v1::DISPUTE_STATE_RESOLVED);
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    TextTable table{"MATCH", "TICKET", ">TURN", "OPENED (UTC)", "STATE"};
    uint64_t disputes = 0;
    Exit exit = Exit::kOk;
    RETURN_IF_ERROR(client().List(request_, [&](const v1::ListDisputesResponse& page) {
      for (const v1::Dispute& dispute : page.disputes()) {
        PrintRow(dispute, table,
                 {dispute.match(), dispute.ticket(),
                  dispute.has_turn() ? std::to_string(dispute.turn()) : "",
                  TimeText(dispute.opened_at()), StateText(dispute)});
      }
      disputes += page.disputes_size();
      Write(table.Take());
      for (const std::string& match : page.missed_matches()) {
        exit = Report(Damaged("a dispute of match {} does not decode", Quote(match)));
      }
      return CheckOutput();
    }));
    if (!json()) Say("{}.", Count(disputes, "dispute"));
    return exit;
  }

 private:
  v1::ListDisputesRequest request_;
  bool open_ = false;
  bool resolved_ = false;
};

}  // namespace

void AddDisputes(CommandLine& commands) {
  commands.AddGroup("dispute", "Open, annotate and resolve disputes", "dispute list --open");
  commands.Add("dispute open", "Open a dispute about a match",
               "dispute open m1 T-4821 --turn 7 --note \"My Prism never fired\"",
               std::make_unique<OpenDisputeCommand>());
  commands.Add("dispute note", "Add a note", "dispute note m1 T-4821 \"Asked for a screenshot\"",
               std::make_unique<DisputeNoteCommand>());
  commands.Add("dispute redact", "Remove the note of one entry", "dispute redact m1 T-4821 2",
               std::make_unique<RedactCommand>());
  commands.Add("dispute resolve", "Give the verdict, which is final",
               "dispute resolve m1 T-4821 --verdict upheld --void",
               std::make_unique<ResolveCommand>());
  commands.Add("dispute show", "Print a dispute's history", "dispute show m1 T-4821",
               std::make_unique<ShowDisputeCommand>());
  commands.Add("dispute list", "List disputes, oldest first", "dispute list --ticket T-4821",
               std::make_unique<ListDisputesCommand>());
}

}  // namespace scoresheet::cli
