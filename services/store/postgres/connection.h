// libpq, with prepared statements, binary values, and several statements in one round trip.

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "services/store/postgres/endpoint.h"

struct pg_conn;
struct pg_result;

namespace scoresheet::postgres {

// A parameter of type bigint. One of type bytea is its own bytes.
std::string Int(uint64_t value);

// A parameter of type bigint[] or bytea[]. With unnest, one statement writes many rows.
class Array {
 public:
  static Array OfInts();
  static Array OfBytes();

  void Add(std::string_view bytes);
  void Add(uint64_t value) { Add(Int(value)); }
  bool empty() const { return size_ == 0; }
  std::string Finish() &&;

 private:
  explicit Array(uint32_t element_type);

  std::string bytes_;
  uint32_t size_ = 0;
};

struct Query {
  const char* sql;  // A literal: its address names the prepared statement.
  std::vector<std::string> parameters;
  std::chrono::seconds allowance{0};  // See Endpoint::AwaitAnswer. Large parameters add to it.
};

// The allowance of a statement that reads whole tables.
inline constexpr std::chrono::hours kWholeTableAllowance{1};

class Result {
 public:
  explicit Result(pg_result* result);

  int rows() const;
  std::string_view Bytes(int row, int column) const;
  uint64_t Number(int row, int column) const;  // Of any integer type, or a boolean.

  pg_result* get() const { return result_.get(); }

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

// A session with the primary, for one thread at a time. Every wait has a deadline. A failure is
// DAMAGED if PostgreSQL reports corruption and otherwise UNAVAILABLE, and after one the connection
// must be dropped.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(std::shared_ptr<Endpoint> endpoint);
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& url) {
    return Open(std::make_shared<Endpoint>(url));
  }
  ~Connection();

  // A result for each query. Unless they say otherwise, they are one transaction.
  absl::StatusOr<std::vector<Result>> Run(std::span<const Query> queries);

  // Statements without parameters or results, not prepared.
  absl::Status Execute(const std::string& sql, std::chrono::seconds allowance = {});

  // Returns at a NOTIFY that this session listens for, or after `timeout`.
  absl::Status AwaitNotification(std::chrono::milliseconds timeout);

  // Whether the URL, the environment or a service file names more than one host.
  bool HasSeveralHosts() const;

  bool timed_out() const { return timed_out_; }

  // The session's latest warning. It fails nothing, unless it says that a commit is not replicated.
  const std::string& warning() const { return warning_; }

 private:
  using Handle = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

  Connection(std::shared_ptr<Endpoint> endpoint, Handle handle)
      : endpoint_(std::move(endpoint)), connection_(handle.release()) {}

  static absl::StatusOr<Handle> Connect(const Endpoint& endpoint);
  absl::Status Prepare(const char* sql);
  absl::Status Send(const Query& query);
  absl::StatusOr<Result> NextResult(std::chrono::seconds allowance);  // Null after a query's last.
  absl::Status DiscardResults(std::chrono::seconds allowance);
  void NoteWarning(const pg_result* notice);
  absl::Status Failure() const;

  const std::shared_ptr<Endpoint> endpoint_;
  pg_conn* const connection_;
  absl::flat_hash_map<const void*, std::string> prepared_;
  bool timed_out_ = false;
  std::string warning_;
  absl::flat_hash_set<std::string> logged_warnings_;  // By SQLSTATE.
  absl::Status unreplicated_;
};

// Fails unless libpq can read `url`. The message never repeats it, since it may hold a password.
absl::Status CheckUrl(const std::string& url);

}  // namespace scoresheet::postgres
