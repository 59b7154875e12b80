#include "services/store/postgres/schema.h"

#include <array>

#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

// Migration N makes format N from the one before. A released migration never changes.
constexpr std::array kMigrations = {R"sql(
  CREATE SCHEMA IF NOT EXISTS scoresheet;

  CREATE TABLE scoresheet.store (
    format integer NOT NULL,
    epoch bigint NOT NULL,
    last_match bigint NOT NULL,
    last_position bigint NOT NULL);
  INSERT INTO scoresheet.store VALUES (0, hashtextextended(gen_random_uuid()::text, 0), 0, 0);

  CREATE TABLE scoresheet.matches (
    match bytea PRIMARY KEY,
    number bigint NOT NULL UNIQUE,
    header bytea NOT NULL);

  CREATE TABLE scoresheet.heads (
    match bytea PRIMARY KEY,
    events integer NOT NULL,
    turns integer NOT NULL,
    summary bytea NOT NULL,
    removed boolean NOT NULL DEFAULT false) WITH (fillfactor = 70);

  CREATE TABLE scoresheet.parts (
    match bytea,
    first_sequence integer,
    events bytea NOT NULL,
    PRIMARY KEY (match, first_sequence));

  CREATE TABLE scoresheet.feed (
    position bigint PRIMARY KEY,
    after integer NOT NULL,
    count integer NOT NULL,
    notice smallint NOT NULL,
    created boolean NOT NULL,
    match bytea NOT NULL);

  CREATE TABLE scoresheet.rows (
    key bytea PRIMARY KEY,
    value bytea NOT NULL);
)sql",
                                    R"sql(
  ALTER TABLE scoresheet.store ADD nonce integer NOT NULL DEFAULT 0;
  ALTER TABLE scoresheet.feed ADD nonce integer NOT NULL DEFAULT 0;
  ALTER TABLE scoresheet.heads ADD chain bytea NOT NULL DEFAULT '';

  -- A table that is published for logical replication refuses updates unless it has a key.
  ALTER TABLE scoresheet.store ADD PRIMARY KEY (epoch);

  -- ANALYZE copies values into pg_statistic, where they would outlive an erasure or a prune. To
  -- set a column's type, even to the same, drops what it has copied and rewrites nothing.
  ALTER TABLE scoresheet.rows
    ALTER key SET STATISTICS 0, ALTER key TYPE bytea,
    ALTER value SET STATISTICS 0, ALTER value TYPE bytea;
  ALTER TABLE scoresheet.matches ALTER header SET STATISTICS 0, ALTER header TYPE bytea;
  ALTER TABLE scoresheet.heads ALTER summary SET STATISTICS 0, ALTER summary TYPE bytea;
  ALTER TABLE scoresheet.parts ALTER events SET STATISTICS 0, ALTER events TYPE bytea;
)sql"};

absl::StatusOr<uint64_t> QueryNumber(Connection& connection, const char* sql) {
  const Query query{sql};
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection.Run({&query, 1}));
  if (results[0].rows() != 1) return Damaged("the table scoresheet.store must have one row");
  return results[0].Number(0, 0);
}

absl::StatusOr<uint64_t> StoredFormat(Connection& connection) {
  ASSIGN_OR_RETURN(const uint64_t exists,
                   QueryNumber(connection,
                               "SELECT count(*) FROM pg_tables WHERE schemaname = 'scoresheet' AND "
                               "tablename = 'store'"));
  return exists == 0 ? 0 : QueryNumber(connection, "SELECT format FROM scoresheet.store");
}

}  // namespace

uint64_t CurrentFormat() { return kMigrations.size(); }

absl::StatusOr<uint64_t> PrepareSchema(Connection& connection, bool create) {
  RETURN_IF_ERROR(
      connection.Execute("BEGIN; SELECT pg_advisory_xact_lock(hashtext('scoresheet.schema'))"));
  ASSIGN_OR_RETURN(uint64_t format, StoredFormat(connection));
  if (format == 0 && !create) return absl::NotFoundError("the database holds no store");
  if (format > CurrentFormat()) {
    return absl::FailedPreconditionError(fmt::format(
        "the store has format {}, and this program knows only up to {}: use a newer one", format,
        CurrentFormat()));
  }
  if (format < CurrentFormat()) {
    while (format < CurrentFormat()) RETURN_IF_ERROR(connection.Execute(kMigrations[format++]));
    RETURN_IF_ERROR(
        connection.Execute(fmt::format("UPDATE scoresheet.store SET format = {}", format)));
  }
  RETURN_IF_ERROR(connection.Execute("COMMIT"));
  return QueryNumber(connection, "SELECT epoch FROM scoresheet.store");
}

}  // namespace scoresheet::postgres
