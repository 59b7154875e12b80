#include <filesystem>

#include "scoresheet/v1/admin_service.pb.h"
#include "services/determinism/verify.h"
#include "services/rules/script_registry.h"
#include "services/signing/key_file.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/repeat_erasures.h"
#include "tools/cli/program.h"

namespace scoresheet::cli {
namespace {

class BackupCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Path("DIR", folder_, "A new or empty folder, on the server's machine");
  }

  absl::StatusOr<Exit> Run() override {
    std::error_code error;
    v1::BackupRequest request;
    request.set_folder(std::filesystem::absolute(folder_, error).string());
    if (error) return CouldNotRun(fmt::format("DIR: {} is not a path", Quote(folder_)));
    if (!IsUtf8(request.folder())) return CouldNotRun("DIR: it is not UTF-8");
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto backup, client().Call(request));

    PrintResult(JsonLine().Add("folder", request.folder()).AddFields(backup),
                "Wrote {} to {}. It holds every secret: keep it as safe as the store.",
                Count(backup.bytes(), "byte"), request.folder());
    if (!backup.has_signing_key()) {
      Remark("The key that the server was given with --signing-key is not in it.");
    }
    return Exit::kOk;
  }

 private:
  std::string folder_;
};

class RestoreCommand final : public JsonCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Path("DIR", backup_, "The backup");
    arguments.Path("--data DIR", data_, "A new or empty folder for the store");
    arguments.Require("--data");
    arguments.Switch("--despite-failures", despite_failures_,
                     "Keep the store even if some of its matches do not verify");
    arguments.Path("--erasures FILE", erasure_log_, "The old store's ERASURES, if it has moved");
    DeclareJson(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RepeatedErasures erasures;
    RETURN_IF_ERROR(RestoreRocksStore(backup_, data_, [&](Store& store) -> absl::Status {
      RETURN_IF_ERROR(Verify(store));
      ASSIGN_OR_RETURN(erasures, RepeatErasures(store, backup_, data_, erasure_log_));
      return absl::OkStatus();
    }));
    if (json()) {
      JsonLine()
          .AddFields(totals_, {"failures", "done", "passed"})
          .Add("erasures", erasures.count)
          .Print();
    } else {
      Say("Restored {} and {} into {}. {} to verify.", Count(totals_.matches(), "match", "matches"),
          Count(totals_.events(), "event"), data_,
          totals_.failed() == 0 ? "None failed" : Grouped(totals_.failed()) + " FAILED");
      Say("Repeated {} made since the backup. The feed's cursors from before are refused.",
          Count(erasures.count, "erasure or redaction", "erasures and redactions"));
    }
    if (!erasures.doubt.empty()) {
      Remark("Players who were erased since the backup may be back, because {}. Erase them again.",
             erasures.doubt);
    }
    if (!KeyFile::Choose("", data_).Exists()) {
      Remark("The backup has no signing key: give the server its own with --signing-key.");
    }
    return totals_.failed() == 0 ? Exit::kOk : Exit::kFinding;
  }

 private:
  // With no service, so that nothing is written to a store that may yet be refused.
  absl::Status Verify(Store& store) {
    const ScriptRegistry games(store, Games());
    v1::VerifyRequest request;
    request.set_all(true);
    const auto pager = PageVerification(MatchRepository(store, games), request);
    while (!totals_.done()) {
      ASSIGN_OR_RETURN(const auto page, pager->NextPage());
      if (page.response) totals_ = *page.response;
      for (const v1::VerifyFailure& failure : totals_.failures()) {
        PrintResult(JsonLine().AddFields(failure), "{}, turn {}: {}", failure.match(),
                    failure.turn(), failure.reason());
      }
      ShowProgress(fmt::format("{} checked", Count(totals_.matches(), "match", "matches")));
    }
    if (totals_.failed() == 0 || despite_failures_) return absl::OkStatus();
    return Damaged("{} failed to verify; --despite-failures keeps the store anyway",
                   Count(totals_.failed(), "match", "matches"));
  }

  std::string backup_;
  std::string data_;
  std::string erasure_log_;
  bool despite_failures_ = false;
  v1::VerifyResponse totals_;
};

}  // namespace

void AddBackup(CommandLine& commands) {
  commands.Add("backup", "Copy the store and its signing key, while play goes on",
               "backup /var/backups/scoresheet/monday", std::make_unique<BackupCommand>());
  commands.Add("restore", "Make a new store from a backup, and verify it first",
               "restore /var/backups/scoresheet/monday --data store",
               std::make_unique<RestoreCommand>());
}

}  // namespace scoresheet::cli
