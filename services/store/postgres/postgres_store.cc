#include "services/store/postgres/postgres_store.h"

#include <spdlog/spdlog.h>

#include "engine/core/mutex.h"
#include "engine/core/status.h"
#include "services/store/committer.h"
#include "services/store/postgres/feed_tail.h"
#include "services/store/postgres/reader.h"
#include "services/store/postgres/schema.h"
#include "services/store/postgres/writer.h"

namespace scoresheet {
namespace {

using postgres::Connection;
using postgres::Durability;
using postgres::Endpoint;

// Only VACUUM FULL rewrites a table's files, and every write waits for it. So it is for a table
// that takes a moment, and it gives up before a waiting write would.
absl::Status Vacuum(Connection& connection, const std::string& table) {
  constexpr uint64_t kMostRewrittenBytes = 32 * limits::kMiB;
  RETURN_IF_ERROR(connection.Execute("SET lock_timeout = 0; SET statement_timeout = 0"));
  RETURN_IF_ERROR(connection.Execute("VACUUM " + table, postgres::kWholeTableAllowance));
  const postgres::Query size{"SELECT pg_total_relation_size($1::text::regclass)", {table}};
  ASSIGN_OR_RETURN(const std::vector<postgres::Result> results, connection.Run({&size, 1}));
  if (results[0].Number(0, 0) > kMostRewrittenBytes) {
    spdlog::warn(
        "{} is too large to rewrite during play, so its free space may hold what was deleted: run "
        "pg_repack or VACUUM FULL on it",
        table);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(connection.Execute("SET statement_timeout = '3s'"));
  return Within(fmt::format("cannot rewrite {}, which a dump may be using", table),
                connection.Execute("VACUUM FULL " + table));
}

class PostgresStore final : public postgres::Reader {
 public:
  PostgresStore(const std::shared_ptr<Endpoint>& endpoint, uint64_t epoch,
                std::unique_ptr<Durability> checked, CursorPosition feed_end, size_t queue_bytes)
      : Reader(endpoint, epoch, std::move(checked)),
        endpoint_(endpoint),
        tail_(endpoint, feed_end, notifier_),
        writer_(endpoint, durability()),
        committer_(queue_bytes, [this](auto group) { return writer_.Write(group); }) {}

  void Enqueue(Transaction transaction, Done done) override {
    committer_.Enqueue(std::move(transaction), std::move(done));
  }
  void Flush() override { committer_.Flush(); }

  // It has a session of its own, so that its wait for a lock holds up no read or write.
  absl::Status CheckMatchesAreWritable() override {
    const MutexLock lock(probe_mutex_);
    constexpr char kLock[] =
        "BEGIN; LOCK scoresheet.matches, scoresheet.heads, scoresheet.parts, scoresheet.feed "
        "IN ROW EXCLUSIVE MODE; COMMIT";
    if (probe_ != nullptr && probe_->Execute(kLock).ok()) return absl::OkStatus();
    probe_.reset();  // It may have died while it was idle, as all do in a failover.
    ASSIGN_OR_RETURN(probe_, Connection::Open(endpoint_));
    const absl::Status locked = probe_->Execute(kLock);
    if (!locked.ok()) probe_.reset();
    return Within("the tables of matches cannot be written", locked);
  }

  absl::Status Compact() override {
    ASSIGN_OR_RETURN(const auto connection, Connection::Open(endpoint_));
    for (const char* table : {"rows", "matches", "heads", "parts"}) {
      RETURN_IF_ERROR(Vacuum(*connection, fmt::format("scoresheet.{}", table)));
    }
    // That it skipped a table is only a warning.
    if (connection->warning().empty()) return absl::OkStatus();
    return absl::FailedPreconditionError(connection->warning());
  }

  absl::Status Backup(const std::string& /*folder*/) override {
    return absl::FailedPreconditionError(
        "this store is in PostgreSQL: back it up with pg_dump or pg_basebackup, and keep the "
        "signing key's file too");
  }

  void SetListener(Listener listener) override { notifier_.Set(std::move(listener)); }

 private:
  // Order matters: each uses those above it until it is destroyed.
  const std::shared_ptr<Endpoint> endpoint_;
  WriteNotifier notifier_;
  postgres::FeedTail tail_;
  postgres::Writer writer_;
  Committer committer_;

  Mutex probe_mutex_;
  std::unique_ptr<Connection> probe_ ABSL_GUARDED_BY(probe_mutex_);
};

absl::StatusOr<std::unique_ptr<Store>> OpenAt(const std::string& url,
                                              const PostgresOptions& options) {
  RETURN_IF_ERROR(postgres::CheckUrl(url));
  const auto endpoint = std::make_shared<Endpoint>(url, options.shutdown);
  ASSIGN_OR_RETURN(const auto connection, Connection::Open(endpoint));
  auto durability = std::make_unique<Durability>(options.allow_data_loss);
  RETURN_IF_ERROR(durability->LookForStandbys(*connection));
  RETURN_IF_ERROR(durability->RunAndCheckSettings(*connection, {}).status());
  ASSIGN_OR_RETURN(const uint64_t epoch, postgres::PrepareSchema(*connection, options.create));
  ASSIGN_OR_RETURN(const CursorPosition feed_end, postgres::FeedTail::FindEnd(*connection));
  return std::make_unique<PostgresStore>(endpoint, epoch, std::move(durability), feed_end,
                                         options.queue_bytes);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url,
                                                         const PostgresOptions& options) {
  absl::StatusOr<std::unique_ptr<Store>> store = OpenAt(url, options);
  if (store.ok()) return store;
  return Within("cannot open the store", store.status());
}

}  // namespace scoresheet
