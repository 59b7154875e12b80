#include "services/store/rocksdb/rocks_store.h"

#include <random>
#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/executor.h"
#include "services/base/future_status.h"
#include "services/store/rocksdb/backup.h"
#include "services/store/rocksdb/database.h"
#include "services/store/rocksdb/folder.h"
#include "services/store/rocksdb/reader.h"
#include "services/store/rocksdb/writer.h"

namespace scoresheet {
namespace {

using rocks::Database;
using rocks::Folder;

class RocksStore final : public rocks::Reader {
 public:
  RocksStore(std::shared_ptr<Folder> folder, std::unique_ptr<Database> database, uint64_t epoch,
             size_t queue_bytes)
      : Reader(*database, epoch),
        folder_(std::move(folder)),
        writable_(Folder::CheckNotMigrated(folder_->dir())),
        database_(std::move(database)),
        writer_(*database_),
        committer_(
            queue_bytes, [this](auto group) { return writer_.Write(group); }, &notifier_) {}

  void Enqueue(Transaction transaction, Done done) override {
    if (!writable_.ok()) return done(writable_);
    committer_.Enqueue(std::move(transaction), std::move(done));
  }
  void Flush() override { committer_.Flush(); }

  // It takes the writer's lock, so a caller of low priority would make commits wait.
  absl::Status Compact() override {
    FutureStatus compacted;
    compactor_.Post({}, [this, done = compacted.Setter()] { done(database_->Compact()); });
    return compacted.Wait();
  }

  absl::Status Backup(const std::string& folder) override {
    return rocks::WriteBackup(*database_, folder);
  }

  void SetListener(Listener listener) override { notifier_.Set(std::move(listener)); }

 private:
  // Order matters: each uses those above it until it is destroyed.
  const std::shared_ptr<Folder> folder_;
  const absl::Status writable_;
  const std::unique_ptr<Database> database_;
  rocks::Writer writer_;
  WriteNotifier notifier_;
  Committer committer_;
  Executor compactor_{1};
};

absl::Status WriteRandomEpoch(Database& database) {
  std::random_device entropy;
  const uint64_t epoch = std::uniform_int_distribution<uint64_t>()(entropy);
  return database.Write({{rocks::Change::Kind::kPut, rocks::keys::Epoch(), Encode(epoch)}});
}

absl::StatusOr<uint64_t> ReadEpoch(const Database& database) {
  ASSIGN_OR_RETURN(const auto bytes, Database::View(database).Get(rocks::keys::Epoch()));
  uint64_t epoch = 0;
  if (!bytes || !Decode(*bytes, epoch)) return Damaged("its epoch is missing or does not decode");
  return epoch;
}

absl::StatusOr<std::unique_ptr<Store>> OpenIn(std::unique_ptr<Folder> folder,
                                              RocksOptions options) {
  options.create = folder->is_new();
  ASSIGN_OR_RETURN(std::unique_ptr<Database> database, Database::Open(folder->database(), options));
  if (folder->is_new()) {
    RETURN_IF_ERROR(WriteRandomEpoch(*database));
    RETURN_IF_ERROR(folder->FinishCreating());
  }
  ASSIGN_OR_RETURN(const uint64_t epoch, ReadEpoch(*database));
  return std::make_unique<RocksStore>(std::move(folder), std::move(database), epoch,
                                      options.queue_bytes);
}

absl::Status RestoreIn(const std::shared_ptr<Folder>& folder,
                       const std::function<absl::Status(Store&)>& check) {
  ASSIGN_OR_RETURN(std::unique_ptr<Database> database,
                   Database::Open(folder->database(), {.create = false}));
  RETURN_IF_ERROR(ReadEpoch(*database).status());
  RETURN_IF_ERROR(WriteRandomEpoch(*database));
  ASSIGN_OR_RETURN(const uint64_t epoch, ReadEpoch(*database));
  RocksStore store(folder, std::move(database), epoch, RocksOptions().queue_bytes);
  return check(store);
}

}  // namespace

absl::Status RestoreRocksStore(const std::filesystem::path& backup,
                               const std::filesystem::path& dir,
                               const std::function<absl::Status(Store&)>& check) {
  RETURN_IF_ERROR(rocks::CheckIsBackup(backup));
  ASSIGN_OR_RETURN(const std::shared_ptr<Folder> folder, Folder::LockToRestore(dir));
  absl::Status status = rocks::CopyFromBackup(backup, dir);
  if (status.ok()) status = RestoreIn(folder, check);
  if (status.ok()) return folder->FinishCreating();
  folder->AbortRestore();
  return Within("nothing was restored", status);
}

absl::Status MarkRocksStoreMigrated(const std::filesystem::path& dir, std::string_view copy) {
  return Folder::MarkMigrated(dir, copy);
}

absl::Status CheckRocksStoreNotMigrated(const std::filesystem::path& dir,
                                        std::string_view unless_to) {
  return Folder::CheckNotMigrated(dir, unless_to);
}

absl::StatusOr<std::unique_ptr<Store>> OpenRocksStore(const std::filesystem::path& dir,
                                                      const RocksOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Folder> folder, Folder::Lock(dir, options.create));
  absl::StatusOr<std::unique_ptr<Store>> store = OpenIn(std::move(folder), options);
  if (store.ok()) return store;
  return Within(fmt::format("cannot open the store in {}", dir.string()), store.status());
}

}  // namespace scoresheet
