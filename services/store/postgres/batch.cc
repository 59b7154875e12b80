#include "services/store/postgres/batch.h"

#include <chrono>
#include <utility>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/store/postgres/schema.h"

namespace scoresheet::postgres {
namespace {

template <typename... Values>
void AddRow(std::vector<Array>& columns, const Values&... values) {
  size_t column = 0;
  (columns[column++].Add(values), ...);
}

// Adds the query unless it has no rows to work on.
void AddQuery(std::vector<Query>& queries, const char* sql, std::vector<Array> columns) {
  if (columns[0].empty()) return;
  Query& query = queries.emplace_back(Query{sql});
  for (Array& column : columns) query.parameters.push_back(std::move(column).Finish());
}

}  // namespace

std::vector<Query> Batch::BeginQueries(std::span<const PendingCommit> group) {
  Array ids = Array::OfBytes();
  Array keys = Array::OfBytes();
  for (const PendingCommit& pending : group) {
    if (pending.transaction.match) ids.Add(pending.transaction.match->id);
    for (const Row& row : pending.transaction.conditions) keys.Add(RowKey(row.table, row.key));
    for (const RowUpdate& row : pending.transaction.updates) keys.Add(RowKey(row.table, row.key));
  }
  return {
      {"BEGIN"},
      {"SELECT format, last_match, last_position FROM scoresheet.store FOR UPDATE"},
      {"SELECT match, events, turns, summary, removed, chain FROM scoresheet.heads "
       "WHERE match = ANY($1::bytea[])",
       {std::move(ids).Finish()}},
      {"SELECT key, value FROM scoresheet.rows WHERE key = ANY($1::bytea[])",
       {std::move(keys).Finish()}},
  };
}

absl::StatusOr<Batch> Batch::From(const std::vector<Result>& opened) {
  const Result& store = opened[1];
  if (store.rows() != 1 || store.Number(0, 0) != CurrentFormat()) {
    return absl::FailedPreconditionError("the store's format has changed; upgrade this server");
  }
  Batch batch;
  batch.last_match_ = store.Number(0, 1);
  batch.last_position_ = store.Number(0, 2);
  const Result& heads = opened[2];
  for (int i = 0; i < heads.rows(); ++i) {
    Head& head = batch.heads_[std::string(heads.Bytes(i, 0))];
    head.events = heads.Number(i, 1);
    head.turns = heads.Number(i, 2);
    head.summary = heads.Bytes(i, 3);
    head.removed = heads.Number(i, 4) != 0;
    head.chain = heads.Bytes(i, 5);
  }
  const Result& rows = opened[3];
  for (int i = 0; i < rows.rows(); ++i) {
    batch.rows_[std::string(rows.Bytes(i, 0))].value = rows.Bytes(i, 1);
  }
  return batch;
}

absl::StatusOr<RowUpdate::Value> Batch::GetRow(Table table, const std::string& key) {
  return rows_[RowKey(table, key)].value;
}

absl::StatusOr<Head*> Batch::FindMatch(const std::string& id) {
  const auto found = heads_.find(id);
  return found == heads_.end() ? nullptr : &found->second;
}

bool Batch::HasChain(const Head& head, const Bytes32& chain) {
  return head.chain.empty() || head.chain == AsBytes(chain);
}

Head* Batch::CreateMatch(const std::string& id, std::string header) {
  AddRow(matches_, id, ++last_match_, header);
  return &heads_[id];
}

void Batch::WriteBlocksAndSummary(Head& head, PendingCommit& pending) {
  MatchWrite& write = *pending.transaction.match;
  uint32_t first = head.events + 1;
  for (const std::string& part : pending.blocks) {
    AddRow(parts_, write.id, first, part);
    first = (BlockOf(first) + 1) * kBlockEvents + 1;
  }
  if (write.expected_chain) head.chain = AsBytes(*write.expected_chain);
  if (pending.new_events > 0) head.chain = AsBytes(pending.last_chain);
  if (write.summary) head.summary = *std::move(write.summary);
  head.changed = true;
}

void Batch::AddToFeed(const Head& /*head*/, const MatchWrite& write, const FeedEntry& entry) {
  AddRow(feed_, ++last_position_, entry.after, entry.count, static_cast<uint64_t>(entry.notice),
         static_cast<uint64_t>(entry.created), write.id);
}

// The head stays, emptied, and keeps the id taken.
void Batch::RemoveMatch(Head& head, const std::string& id) {
  AddRow(removed_, id);
  removed_events_ += head.events;
  head = {};
  head.changed = true;
}

void Batch::SetRow(Row row) {
  rows_[RowKey(row.table, row.key)] = {std::move(row.value), /*changed=*/true};
}

std::vector<Query> Batch::CommitQueries(uint32_t nonce) && {
  std::vector<Query> queries = {
      {"UPDATE scoresheet.store SET last_match = $1, last_position = $2, nonce = $3::bigint",
       {Int(last_match_), Int(last_position_), Int(nonce)}}};
  if (!feed_[0].empty()) queries.push_back({"NOTIFY scoresheet"});
  AddQuery(queries,
           "INSERT INTO scoresheet.matches "
           "SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bytea[])",
           std::move(matches_));
  AddQuery(queries,
           "INSERT INTO scoresheet.parts "
           "SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bytea[])",
           std::move(parts_));
  AddQuery(queries,
           "INSERT INTO scoresheet.feed SELECT position, after, count, notice, created = 1, match, "
           "(SELECT nonce FROM scoresheet.store) "
           "FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], "
           "$6::bytea[]) AS entry(position, after, count, notice, created, match)",
           std::move(feed_));
  WriteHeads(queries);
  AddQuery(queries,
           "WITH parts AS (DELETE FROM scoresheet.parts WHERE match = ANY($1::bytea[])), "
           "matches AS (DELETE FROM scoresheet.matches WHERE match = ANY($1::bytea[])) "
           "UPDATE scoresheet.heads SET removed = true WHERE match = ANY($1::bytea[])",
           std::move(removed_));
  WriteRows(queries);
  constexpr uint64_t kEventsRemovedEachSecond = 10'000;  // At the very least.
  queries.push_back(
      {"COMMIT", {}, std::chrono::seconds(removed_events_ / kEventsRemovedEachSecond)});
  return queries;
}

void Batch::WriteHeads(std::vector<Query>& queries) const {
  std::vector columns{Array::OfBytes(), Array::OfInts(), Array::OfInts(), Array::OfBytes(),
                      Array::OfBytes()};
  for (const auto& [id, head] : heads_) {
    if (head.changed) AddRow(columns, id, head.events, head.turns, head.summary, head.chain);
  }
  AddQuery(queries,
           "INSERT INTO scoresheet.heads (match, events, turns, summary, chain) SELECT * "
           "FROM unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::bytea[], $5::bytea[]) "
           "ON CONFLICT (match) DO UPDATE SET events = excluded.events, turns = excluded.turns, "
           "summary = excluded.summary, chain = excluded.chain",
           std::move(columns));
}

void Batch::WriteRows(std::vector<Query>& queries) const {
  std::vector put{Array::OfBytes(), Array::OfBytes()};
  std::vector deleted{Array::OfBytes()};
  for (const auto& [key, cell] : rows_) {
    if (!cell.changed) continue;
    if (cell.value) {
      AddRow(put, key, *cell.value);
    } else {
      AddRow(deleted, key);
    }
  }
  AddQuery(queries,
           "INSERT INTO scoresheet.rows SELECT * FROM unnest($1::bytea[], $2::bytea[]) "
           "ON CONFLICT (key) DO UPDATE SET value = excluded.value",
           std::move(put));
  AddQuery(queries, "DELETE FROM scoresheet.rows WHERE key = ANY($1::bytea[])", std::move(deleted));
}

}  // namespace scoresheet::postgres
