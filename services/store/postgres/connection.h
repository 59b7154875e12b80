// libpq, with prepared statements, binary values, and several statements in one round trip.

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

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
};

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

// A session with the primary, for one thread at a time. Every failure is UNAVAILABLE, and after one
// the connection must be dropped.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& url);
  ~Connection();

  // A result for each query. Unless they say otherwise, they are one transaction.
  absl::StatusOr<std::vector<Result>> Run(std::span<const Query> queries);

  // Statements without parameters or results, not prepared.
  absl::Status Execute(const std::string& sql);

  // Returns at a NOTIFY that this session listens for, or after `timeout`.
  absl::Status AwaitNotification(std::chrono::milliseconds timeout);

  // Whether the URL, the environment or a service file names more than one host.
  bool HasSeveralHosts() const;

 private:
  explicit Connection(pg_conn* connection) : connection_(connection) {}

  absl::Status Prepare(const char* sql);
  absl::Status Send(const Query& query);
  absl::Status Check(const pg_result* result) const;
  absl::Status Failure() const;

  pg_conn* const connection_;
  absl::flat_hash_map<const void*, std::string> prepared_;
  absl::Status warning_;
};

// Fails unless libpq can read `url`. The message never repeats it, since it may hold a password.
absl::Status CheckUrl(const std::string& url);

}  // namespace scoresheet::postgres
