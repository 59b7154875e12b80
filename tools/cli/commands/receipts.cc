#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/receipt_file.h"

namespace scoresheet::cli {
namespace {

class KeyCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Switch("--all", all_, "Also the earlier keys, for checking older proofs");
    arguments.Switch("--rotate", rotate_, "First replace the server's key with a new one");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    if (rotate_) RETURN_IF_ERROR(client().Call(v1::RotateSigningKeyRequest()).status());
    ASSIGN_OR_RETURN(const auto listed, client().Call(v1::ListSigningKeysRequest()));
    for (const v1::SigningKey& key : listed.keys()) {
      PrintItem(key, [](const v1::SigningKey& shown) { Write(Indented(shown.pem(), 0)); });
      if (!all_) break;
    }
    return Exit::kOk;
  }

 private:
  bool all_ = false;
  bool rotate_ = false;
};

class SignReceiptCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", match_, "The match's id");
    arguments.Number("--events N", events_, 0, "Cover only the first N events");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::SignReceiptRequest request;
    request.set_match(match_);
    if (events_) request.set_events(*events_);
    ASSIGN_OR_RETURN(const auto response, client().Call(request));
    JsonLine().AddFields(response.receipt()).Print();
    return Exit::kOk;
  }

 private:
  std::string match_;
  std::optional<uint32_t> events_;
};

class CheckReceiptCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Path("FILE", path_, "The receipt, or - for standard input");
  }

  absl::StatusOr<Exit> Run() override {
    v1::CheckReceiptRequest request;
    ASSIGN_OR_RETURN(*request.mutable_receipt(), ReadReceiptFile(path_));
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto checked, client().Call(request));
    const bool holds = checked.verdict() == v1::RECEIPT_VERDICT_HOLDS;
    const char* failure = checked.verdict() == v1::RECEIPT_VERDICT_PRUNED ? "Pruned" : "FAILED";
    PrintResult(JsonLine().AddFields(checked), "{}: {}.", holds ? "Passed" : failure,
                checked.reason());
    return holds ? Exit::kOk : Exit::kFinding;
  }

 private:
  std::string path_;
};

}  // namespace

void AddReceipts(CommandLine& commands) {
  commands.Add("key", "Print the public key that checks receipts and case files",
               "key > studio.pem", std::make_unique<KeyCommand>());
  commands.AddGroup("receipt", "Sign a match's history, or check it against an old signature",
                    "receipt sign m1 > m1.receipt");
  commands.Add("receipt sign", "Print a signed receipt for a match's history so far",
               "receipt sign m1 > m1.receipt", std::make_unique<SignReceiptCommand>());
  commands.Add("receipt check", "Check a signed receipt against today's log",
               "receipt check m1.receipt", std::make_unique<CheckReceiptCommand>());
}

}  // namespace scoresheet::cli
