#include "services/store/postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>
#include <spdlog/spdlog.h>

#include <array>
#include <future>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

constexpr uint32_t kByteaOid = 17;
constexpr uint32_t kBigintOid = 20;
constexpr size_t kArraySizeOffset = 12;

constexpr char kSessionSettings[] = R"sql(
  -- A commit must be on the disk of the primary, and of its synchronous standbys.
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') <> 'remote_apply';
  SET default_transaction_isolation = 'read committed';
  -- A server that freezes or vanishes loses the store's lock. See also abandoned.h.
  SET idle_in_transaction_session_timeout = '5s';
  SET tcp_user_timeout = '10s';
  SET tcp_keepalives_idle = '5s';
  SET tcp_keepalives_interval = '1s';
  -- A statement ends when the server has stopped waiting for it.
  SET lock_timeout = '4s';
  SELECT set_config('client_connection_check_interval', '1s', false)
    WHERE current_setting('server_version_num')::integer >= 140000 AND version() LIKE '%linux%';
  -- Plans made while the tables were small are kept when they are large.
  SET enable_seqscan = off;
  SET enable_bitmapscan = off;
  SET jit = off;
  SET client_min_messages = warning;
)sql";

void AppendBigEndian(std::string& bytes, uint64_t value, int size) {
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
}

std::string OneLine(const char* message) {
  const std::vector<std::string> words =
      absl::StrSplit(message, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return "PostgreSQL: " + absl::StrJoin(words, " ");
}

std::string Field(const pg_result* result, int code) {
  const char* value = PQresultErrorField(result, code);
  return value != nullptr ? value : "";
}

// Without the details, which would quote the row, and so may name a player.
std::string PrimaryMessage(const pg_result* result) {
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  return OneLine(primary != nullptr ? primary : PQresultErrorMessage(result));
}

absl::Status StatusOf(const pg_result* result) {
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC) {
    return absl::OkStatus();
  }
  const std::string state = Field(result, PG_DIAG_SQLSTATE);
  if (state == "XX001" || state == "XX002") {  // data_corrupted and index_corrupted.
    return Damaged("the database is damaged: {}", PrimaryMessage(result));
  }
  return absl::UnavailableError(PrimaryMessage(result));
}

// A second for each MiB to store.
std::chrono::seconds AllowanceFor(std::span<const Query> queries) {
  std::chrono::seconds allowance{0};
  size_t bytes = 0;
  for (const Query& query : queries) {
    allowance += query.allowance;
    for (const std::string& parameter : query.parameters) bytes += parameter.size();
  }
  return allowance + std::chrono::seconds(bytes / limits::kMiB);
}

PGconn* ConnectAndWait(const std::string& url) {
  // The URL overrides what comes before it, and not what comes after.
  const std::array names = {"connect_timeout",           "tcp_user_timeout",
                            "keepalives_idle",           "keepalives_interval",
                            "fallback_application_name", "dbname",
                            "target_session_attrs",      static_cast<const char*>(nullptr)};
  const std::array values = {
      "4",          "10000",     "5",          "1",
      "scoresheet", url.c_str(), "read-write", static_cast<const char*>(nullptr)};
  return PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1);
}

// libpq's default, sslmode=prefer, silently falls back to plaintext.
bool FellBackToPlaintext(PGconn* connection) {
  const std::string_view address = PQhostaddr(connection);  // Empty for a Unix socket.
  if (address.empty() || address.starts_with("127.") || address == "::1") return false;
  if (PQsslInUse(connection) != 0 || PQgssEncInUse(connection) != 0) return false;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfo(connection),
                                                                             PQconninfoFree);
  const PQconninfoOption* option = options.get();
  while (option->keyword != std::string_view("sslmode")) ++option;
  return option->val != std::string_view("disable");
}

}  // namespace

std::string Int(uint64_t value) {
  std::string bytes;
  AppendBigEndian(bytes, value, 8);
  return bytes;
}

Array Array::OfInts() { return Array(kBigintOid); }
Array Array::OfBytes() { return Array(kByteaOid); }

Array::Array(uint32_t element_type) {
  // One dimension, no nulls, the type, the size, and the first index.
  for (const uint32_t field : {1U, 0U, element_type, 0U, 1U}) AppendBigEndian(bytes_, field, 4);
}

void Array::Add(std::string_view bytes) {
  AppendBigEndian(bytes_, bytes.size(), 4);
  bytes_.append(bytes);
  ++size_;
}

std::string Array::Finish() && {
  std::string size;
  AppendBigEndian(size, size_, 4);
  return std::move(bytes_.replace(kArraySizeOffset, size.size(), size));
}

Result::Result(pg_result* result) : result_(result, PQclear) {}

int Result::rows() const { return PQntuples(get()); }

std::string_view Result::Bytes(int row, int column) const {
  return {PQgetvalue(get(), row, column), static_cast<size_t>(PQgetlength(get(), row, column))};
}

uint64_t Result::Number(int row, int column) const {
  uint64_t value = 0;
  for (const char byte : Bytes(row, column)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

absl::Status CheckUrl(const std::string& url) {
  char* error = nullptr;
  PQconninfoOption* options = PQconninfoParse(url.c_str(), &error);
  PQconninfoFree(options);
  if (options != nullptr) return absl::OkStatus();
  std::string cause = error != nullptr ? error : "";
  PQfreemem(error);
  // What libpq quotes may be a password.
  cause.resize(std::min(cause.size(), cause.find_first_of(":\"\n")));
  if (!url.starts_with("postgres://") && !url.starts_with("postgresql://")) {
    cause = "it starts otherwise. For a folder, use --data";
  }
  return Invalid("the store's address is not postgres://USER@HOST:PORT[,HOST:PORT...]/DATABASE: {}",
                 cause);
}

// On a thread that can be left behind. libpq's nonblocking calls would still block on DNS, and
// would not go on from a host that hangs to the next.
absl::StatusOr<Connection::Handle> Connection::Connect(const Endpoint& endpoint) {
  RETURN_IF_ERROR(endpoint.CheckNotShutDown());
  std::packaged_task<Handle()> connect(
      [url = endpoint.url()] { return Handle(ConnectAndWait(url), PQfinish); });
  std::future<Handle> handle = connect.get_future();
  std::thread(std::move(connect)).detach();
  RETURN_IF_ERROR(endpoint.AwaitConnection([&](std::chrono::milliseconds time) {
    return handle.wait_for(time) == std::future_status::ready;
  }));
  return handle.get();
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(std::shared_ptr<Endpoint> endpoint) {
  ASSIGN_OR_RETURN(Handle handle, Connect(*endpoint));
  std::unique_ptr<Connection> self(new Connection(std::move(endpoint), std::move(handle)));
  if (PQstatus(self->connection_) != CONNECTION_OK) return self->Failure();
  if (PQsetnonblocking(self->connection_, 1) != 0) return self->Failure();
  if (FellBackToPlaintext(self->connection_)) {
    return absl::UnavailableError(fmt::format(
        "PostgreSQL at {} offers no TLS, so seeds and names would cross the network unencrypted; "
        "give it a certificate, or put sslmode=disable in the URL",
        PQhostaddr(self->connection_)));
  }

  const auto on_notice = [](void* connection, const pg_result* notice) {
    static_cast<Connection*>(connection)->NoteWarning(notice);
  };
  PQsetNoticeReceiver(self->connection_, on_notice, self.get());
  RETURN_IF_ERROR(self->Execute(kSessionSettings));
  return self;
}

Connection::~Connection() { PQfinish(connection_); }

absl::StatusOr<std::vector<Result>> Connection::Run(std::span<const Query> queries) {
  for (const Query& query : queries) RETURN_IF_ERROR(Prepare(query.sql));
  if (PQenterPipelineMode(connection_) == 0) return Failure();
  for (const Query& query : queries) RETURN_IF_ERROR(Send(query));
  if (PQpipelineSync(connection_) == 0) return Failure();

  const std::chrono::seconds allowance = AllowanceFor(queries);
  std::vector<Result> results;
  while (results.size() < queries.size()) {
    ASSIGN_OR_RETURN(Result result, NextResult(allowance));
    if (result.get() == nullptr) return Failure();
    results.push_back(std::move(result));
    RETURN_IF_ERROR(DiscardResults(allowance));
  }
  ASSIGN_OR_RETURN(const Result sync, NextResult(allowance));
  if (sync.get() == nullptr || PQexitPipelineMode(connection_) == 0) return Failure();
  return results;
}

absl::Status Connection::Execute(const std::string& sql, std::chrono::seconds allowance) {
  if (PQsendQuery(connection_, sql.c_str()) == 0) return Failure();
  return DiscardResults(allowance);
}

absl::Status Connection::AwaitNotification(std::chrono::milliseconds timeout) {
  const auto drain = [this] {
    bool any = false;
    while (PGnotify* notification = PQnotifies(connection_)) {
      PQfreemem(notification);
      any = true;
    }
    return any;
  };
  if (drain()) return absl::OkStatus();
  pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
  poll(&socket, 1, static_cast<int>(timeout.count()));
  if (PQconsumeInput(connection_) == 0) return Failure();
  drain();
  return absl::OkStatus();
}

bool Connection::HasSeveralHosts() const {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfo(connection_), PQconninfoFree);
  for (const PQconninfoOption* it = options.get(); it != nullptr && it->keyword != nullptr; ++it) {
    const bool lists_hosts = absl::StartsWith(it->keyword, "host");  // Or hostaddr.
    if (lists_hosts && it->val != nullptr && absl::StrContains(it->val, ',')) return true;
  }
  return false;
}

absl::Status Connection::Prepare(const char* sql) {
  const auto [entry, is_new] = prepared_.try_emplace(sql, std::to_string(prepared_.size()));
  if (!is_new) return absl::OkStatus();
  if (PQsendPrepare(connection_, entry->second.c_str(), sql, 0, nullptr) == 0) return Failure();
  return DiscardResults({});
}

absl::Status Connection::Send(const Query& query) {
  constexpr int kBinary = 1;
  std::vector<const char*> values;
  std::vector<int> sizes;
  for (const std::string& parameter : query.parameters) {
    values.push_back(parameter.data());
    sizes.push_back(static_cast<int>(parameter.size()));
  }
  const std::vector<int> formats(values.size(), kBinary);
  const int sent = PQsendQueryPrepared(connection_, prepared_[query.sql].c_str(),
                                       static_cast<int>(values.size()), values.data(), sizes.data(),
                                       formats.data(), kBinary);
  return sent == 0 ? Failure() : absl::OkStatus();
}

absl::StatusOr<Result> Connection::NextResult(std::chrono::seconds allowance) {
  while (PQisBusy(connection_) != 0) {
    const int unsent = PQflush(connection_);
    if (unsent < 0) return Failure();
    if (PQisBusy(connection_) == 0) break;  // A flush also reads.
    pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
    if (unsent > 0) socket.events |= POLLOUT;
    const absl::Status ready =
        endpoint_->AwaitAnswer(allowance, [&](std::chrono::milliseconds time) {
          return poll(&socket, 1, static_cast<int>(time.count())) > 0;
        });
    timed_out_ = !ready.ok();
    RETURN_IF_ERROR(ready);
    if (PQconsumeInput(connection_) == 0) return Failure();
  }
  Result result(PQgetResult(connection_));
  RETURN_IF_ERROR(unreplicated_);
  if (result.get() != nullptr) RETURN_IF_ERROR(StatusOf(result.get()));
  return result;
}

absl::Status Connection::DiscardResults(std::chrono::seconds allowance) {
  while (true) {
    ASSIGN_OR_RETURN(const Result result, NextResult(allowance));
    if (result.get() == nullptr) return absl::OkStatus();
  }
}

void Connection::NoteWarning(const pg_result* notice) {
  warning_ = PrimaryMessage(notice);
  // A commit whose wait for the standby is cancelled succeeds, with only a warning. That has no
  // SQLSTATE of its own, and its words may be translated.
  if (Field(notice, PG_DIAG_SOURCE_FILE) == "syncrep.c" ||
      absl::StrContains(warning_, "synchronous replication")) {
    unreplicated_ = absl::UnavailableError(warning_);
  } else if (logged_warnings_.insert(Field(notice, PG_DIAG_SQLSTATE)).second) {
    spdlog::warn("{}", warning_);
  }
}

absl::Status Connection::Failure() const {
  return absl::UnavailableError(OneLine(PQerrorMessage(connection_)));
}

}  // namespace scoresheet::postgres
