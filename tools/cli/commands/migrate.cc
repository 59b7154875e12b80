#include "services/signing/key_file.h"
#include "services/store/copy.h"
#include "services/store/postgres/postgres_store.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

namespace scoresheet::cli {
namespace {

class MigrateCommand final : public JsonCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Path("--data DIR", data_, "The store to copy. Stop its server first");
    arguments.Text("--store URL", store_, "The PostgreSQL database to copy it into");
    arguments.Switch("--allow-data-loss", allow_data_loss_,
                     "Use it even if a crash or a failover could lose writes");
    DeclareJson(arguments);
    arguments.Require("--data");
    arguments.Require("--store");
  }

  absl::StatusOr<Exit> Run() override {
    const auto from = OpenRocksStore(data_, {.create = false});
    if (!from.ok()) return CouldNotRun(MessageOf(from.status()));
    const auto to = OpenPostgresStore(store_, {.allow_data_loss = allow_data_loss_});
    if (!to.ok()) return CouldNotRun(MessageOf(to.status()));
    // A second copy would lack what was played on the first, and would take moves beside it.
    ASSIGN_OR_RETURN(const std::string resumed, StoreIdentity(**to));
    RETURN_IF_ERROR(CheckRocksStoreNotMigrated(data_, /*unless_to=*/resumed));
    ASSIGN_OR_RETURN(const CopyProgress total, CopyStore(**from, **to, Show));
    ASSIGN_OR_RETURN(const std::string copy, StoreIdentity(**to));
    // In this order, so that the two stores never both take writes.
    RETURN_IF_ERROR(MarkRocksStoreMigrated(data_, copy));
    RETURN_IF_ERROR(FinishCopy(**to));

    if (json()) {
      JsonLine().Add("matches", total.matches).Add("events", total.events).Print();
    } else {
      Say("Copied {} and {}, and read them all back the same.",
          Count(total.matches, "match", "matches"), Count(total.events, "event"));
      Say("The store in {} now refuses writes. No erasure reaches it, so delete it when you can.",
          data_);
      Say("Give each server --store, and as --signing-key a copy of {}.",
          KeyFile::Choose("", data_).path);
    }
    return Exit::kOk;
  }

 private:
  static void Show(const CopyProgress& progress) {
    ShowProgress(fmt::format("{} {}", progress.checking ? "compared" : "copied",
                             Count(progress.matches, "match", "matches")));
  }

  std::string data_;
  std::string store_;
  bool allow_data_loss_ = false;
};

}  // namespace

void AddMigrate(CommandLine& commands) {
  commands.Add("migrate", "Copy a store into PostgreSQL, and check the copy",
               "migrate --data store --store postgres://scoresheet@db1,db2/scoresheet",
               std::make_unique<MigrateCommand>());
}

}  // namespace scoresheet::cli
