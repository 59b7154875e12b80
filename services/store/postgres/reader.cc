#include "services/store/postgres/reader.h"

#include <algorithm>
#include <limits>

#include "engine/core/status.h"
#include "services/store/block_codec.h"
#include "services/store/postgres/schema.h"

// The matches that `chosen` selects, in the order of its column `place`, up to about 4 MiB.
// The size of a large value is known without reading it.
#define SCORESHEET_PAGE_OF(chosen)                                                              \
  "SELECT match, number, header, summary, events, turns FROM ("                                 \
  "SELECT *, sum(octet_length(header)) OVER (ORDER BY place) - octet_length(header) AS before " \
  "FROM (" chosen                                                                               \
  ") AS chosen) AS page LEFT JOIN scoresheet.heads USING (match) "                              \
  "WHERE before < 4194304 ORDER BY place"

namespace scoresheet::postgres {
namespace {

constexpr uint64_t kMaxBigint = std::numeric_limits<int64_t>::max();

std::string Limit(size_t limit) { return Int(std::min<uint64_t>(limit, kMaxBigint)); }

absl::Status NoSuchMatch(std::string_view id) {
  return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(id));
}

// Joins the parts of the block that starts with event `first`, from `row` on.
absl::StatusOr<Block> TakeBlock(const Result& parts, int& row, uint32_t first, uint32_t events) {
  std::vector<std::string_view> block_parts;
  while (row < parts.rows() && parts.Number(row, 0) < first + kBlockEvents) {
    block_parts.push_back(parts.Bytes(row++, 1));
  }
  const uint32_t last = std::min(events, first + kBlockEvents - 1);
  if (block_parts.empty()) return DecodeStoredBlock(std::nullopt, first, last);
  if (block_parts.size() == 1) return DecodeStoredBlock(block_parts[0], first, last);
  return DecodeStoredBlock(JoinBlocks(block_parts).value_or(""), first, last);
}

}  // namespace

absl::StatusOr<CursorPosition> Reader::ParseListCursor(std::string_view cursor) const {
  ASSIGN_OR_RETURN(const CursorPosition position,
                   ParseCursor(CursorKind::kMatches, epoch_, cursor));
  if (position.nonce == 0) return position;
  const Query queries[] = {
      {"SELECT last_match FROM scoresheet.store"},
      {"SELECT header FROM scoresheet.matches WHERE number = $1", {Limit(position.number)}}};
  ASSIGN_OR_RETURN(const std::vector<Result> results, pool_.Run(queries));
  if (position.number > results[0].Number(0, 0)) return CursorRewound();
  const bool removed = results[1].rows() == 0;
  if (!removed && NonceOfMatch(results[1].Bytes(0, 0)) != position.nonce) return CursorRewound();
  return position;
}

absl::StatusOr<std::vector<StoredMatch>> Reader::QueryMatches(const Query& query) const {
  ASSIGN_OR_RETURN(const Result found, pool_.Run(query));
  std::vector<StoredMatch> matches;
  for (int i = 0; i < found.rows(); ++i) {
    // A lost head must not hide the match: the damage shows when its events are read.
    const bool has_head = !found.Bytes(i, 4).empty();
    const CursorPosition position{.number = found.Number(i, 1),
                                  .nonce = NonceOfMatch(found.Bytes(i, 2))};
    matches.push_back({.id = std::string(found.Bytes(i, 0)),
                       .header = std::string(found.Bytes(i, 2)),
                       .summary = std::string(found.Bytes(i, 3)),
                       .events = has_head ? static_cast<uint32_t>(found.Number(i, 4)) : 1,
                       .turns = static_cast<uint32_t>(found.Number(i, 5)),
                       .number = position.number,
                       .cursor = FormatCursor(CursorKind::kMatches, epoch_, position)});
  }
  return matches;
}

absl::Status Reader::PrunedOr(std::string_view id, const absl::Status& failure) const {
  const Query query{"SELECT FROM scoresheet.heads WHERE match = $1 AND removed", {std::string(id)}};
  ASSIGN_OR_RETURN(const Result found, pool_.Run(query));
  return found.rows() > 0 ? MatchPruned(id) : failure;
}

absl::StatusOr<StoredMatch> Reader::GetMatch(std::string_view id) const {
  ASSIGN_OR_RETURN(std::vector<StoredMatch> matches,
                   QueryMatches({"SELECT match, number, header, summary, events, turns "
                                 "FROM scoresheet.matches LEFT JOIN scoresheet.heads USING (match) "
                                 "WHERE match = $1",
                                 {std::string(id)}}));
  if (matches.empty()) return PrunedOr(id, NoSuchMatch(id));
  return std::move(matches[0]);
}

absl::StatusOr<std::vector<StoredMatch>> Reader::ListMatches(std::string_view cursor,
                                                             size_t limit) const {
  ASSIGN_OR_RETURN(const CursorPosition position, ParseListCursor(cursor));
  return QueryMatches({SCORESHEET_PAGE_OF("SELECT *, number AS place FROM scoresheet.matches "
                                          "WHERE number > $1 ORDER BY number LIMIT $2"),
                       {Limit(position.number), Limit(limit)}});
}

absl::StatusOr<std::vector<StoredMatch>> Reader::ListNewestMatches(std::string_view cursor,
                                                                   size_t limit) const {
  ASSIGN_OR_RETURN(const CursorPosition position, ParseListCursor(cursor));
  return QueryMatches({SCORESHEET_PAGE_OF("SELECT *, -number AS place FROM scoresheet.matches "
                                          "WHERE number < $1 ORDER BY number DESC LIMIT $2"),
                       {Limit(cursor.empty() ? kMaxBigint : position.number), Limit(limit)}});
}

absl::StatusOr<std::vector<StoredMatch>> Reader::GetMatches(
    std::span<const uint64_t> numbers) const {
  Array wanted = Array::OfInts();
  for (const uint64_t number : numbers) wanted.Add(number);
  return QueryMatches(
      {SCORESHEET_PAGE_OF("SELECT * FROM unnest($1::bigint[]) WITH ORDINALITY "
                          "AS wanted(number, place) JOIN scoresheet.matches USING (number)"),
       {std::move(wanted).Finish()}});
}

absl::StatusOr<std::vector<std::string>> Reader::ListRemoved(std::string_view after,
                                                             size_t limit) const {
  // Not by the head's flag, so that a match which was deleted by hand is listed too.
  const Query query{
      "SELECT match FROM scoresheet.heads WHERE match > $1 AND NOT EXISTS "
      "(SELECT FROM scoresheet.matches WHERE matches.match = heads.match) ORDER BY match LIMIT $2",
      {std::string(after), Limit(limit)},
      kWholeTableAllowance};
  ASSIGN_OR_RETURN(const Result found, pool_.Run(query));
  if (found.rows() == 0) RETURN_IF_ERROR(CheckNoHeadIsLost());
  std::vector<std::string> ids;
  ids.reserve(found.rows());
  for (int i = 0; i < found.rows(); ++i) ids.emplace_back(found.Bytes(i, 0));
  return ids;
}

absl::Status Reader::CheckNoHeadIsLost() const {
  const Query query{
      "SELECT last_match, (SELECT count(*) FROM scoresheet.heads) FROM scoresheet.store",
      {},
      kWholeTableAllowance};
  ASSIGN_OR_RETURN(const Result counts, pool_.Run(query));
  if (counts.Number(0, 0) == counts.Number(0, 1)) return absl::OkStatus();
  return Damaged("the store is damaged: it has made {} matches, but scoresheet.heads holds {}",
                 counts.Number(0, 0), counts.Number(0, 1));
}

absl::StatusOr<std::vector<Block>> Reader::ReadBlocks(std::string_view id, uint32_t first,
                                                      uint32_t limit) const {
  static_assert(kBlockEvents == 32, "as the query says");
  const uint64_t after = uint64_t{first} * kBlockEvents;
  const uint64_t until = after + uint64_t{limit} * kBlockEvents;
  // The head is read first, so the parts reach at least as far as it says.
  const Query queries[] = {
      {"SELECT events FROM scoresheet.matches LEFT JOIN scoresheet.heads USING (match) "
       "WHERE match = $1",
       {std::string(id)}},
      {"SELECT first_sequence, events FROM ("
       "SELECT *, sum(octet_length(events)) OVER (ORDER BY (first_sequence - 1) / 32 "
       "RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before FROM scoresheet.parts "
       "WHERE match = $1 AND first_sequence > $2::bigint AND first_sequence <= $3::bigint) AS page "
       "WHERE coalesce(before, 0) < 4194304 ORDER BY first_sequence",
       {std::string(id), Int(after), Int(until)}}};
  ASSIGN_OR_RETURN(const std::vector<Result> results, pool_.Run(queries));
  if (results[0].rows() == 0) return PrunedOr(id, NoSuchMatch(id));
  const std::string context = fmt::format("match {}", Quote(id));
  if (results[0].Bytes(0, 0).empty()) {
    return Within(context, Damaged("the record of where it ends is missing"));
  }

  const uint64_t events = results[0].Number(0, 0);
  std::vector<Block> blocks;
  int row = 0;
  for (uint64_t next = after + 1; next <= std::min(events, until); next += kBlockEvents) {
    absl::StatusOr<Block> block = TakeBlock(results[1], row, next, events);
    if (!block.ok()) {
      if (blocks.empty()) return PrunedOr(id, Within(context, block.status()));
      break;  // The next page starts with it.
    }
    blocks.push_back(*std::move(block));
  }
  return blocks;
}

absl::StatusOr<std::vector<FeedEntry>> Reader::ReadFeed(std::string_view cursor,
                                                        size_t limit) const {
  return ReadFeedPage(cursor, limit, /*skim=*/false);
}

absl::StatusOr<std::vector<FeedEntry>> Reader::SkimFeed(std::string_view cursor,
                                                        size_t limit) const {
  return ReadFeedPage(cursor, limit, /*skim=*/true);
}

// The feed does not say which write set a summary, so a skim skips the events of a match with none.
absl::StatusOr<std::vector<FeedEntry>> Reader::ReadFeedPage(std::string_view cursor, size_t limit,
                                                            bool skim) const {
  constexpr char kRead[] =
      "SELECT position, match, created, after, count, notice, nonce, false "
      "FROM scoresheet.feed WHERE position > $1 ORDER BY position LIMIT $2";
  constexpr char kSkim[] =
      "SELECT position, match, created, after, count, notice, nonce, NOT created AND count > 0 AND "
      "coalesce((SELECT summary = '' AND NOT removed "
      "FROM scoresheet.heads WHERE heads.match = feed.match), false) "
      "FROM scoresheet.feed WHERE position > $1 ORDER BY position LIMIT $2";
  ASSIGN_OR_RETURN(const CursorPosition position, ParseCursor(CursorKind::kFeed, epoch_, cursor));
  const Query queries[] = {
      {"SELECT last_position FROM scoresheet.store"},
      {"SELECT nonce FROM scoresheet.feed WHERE position = $1", {Limit(position.number)}},
      {skim ? kSkim : kRead, {Limit(position.number), Limit(limit)}}};
  ASSIGN_OR_RETURN(const std::vector<Result> results, pool_.Run(queries));
  const uint64_t last = results[0].rows() == 1 ? results[0].Number(0, 0) : 0;
  if (position.number > last || position.entries != (cursor.empty() ? 0 : 1))
    return CursorRewound();
  if (results[1].rows() == 1 && results[1].Number(0, 0) != position.nonce) return CursorRewound();

  const Result& found = results[2];
  std::vector<FeedEntry> entries;
  for (int i = 0; i < found.rows() && found.Number(i, 0) == position.number + 1 + i; ++i) {
    if (i > 0 && found.Number(i - 1, 7) != 0) entries.pop_back();  // Only the last one stays.
    const CursorPosition next{found.Number(i, 0), 1, static_cast<uint32_t>(found.Number(i, 6))};
    entries.push_back({.match = std::string(found.Bytes(i, 1)),
                       .created = found.Number(i, 2) != 0,
                       .after = static_cast<uint32_t>(found.Number(i, 3)),
                       .count = static_cast<uint32_t>(found.Number(i, 4)),
                       .cursor = FormatCursor(CursorKind::kFeed, epoch_, next),
                       .notice = static_cast<Notice>(found.Number(i, 5))});
  }
  if (entries.empty() && limit > 0 && position.number < last) {
    return Damaged("entry {} of the feed is missing", position.number + 1);
  }
  return entries;
}

absl::StatusOr<std::string> Reader::FeedEnd() const {
  ASSIGN_OR_RETURN(
      const Result last,
      pool_.Run(
          Query{"SELECT position, nonce FROM scoresheet.feed ORDER BY position DESC LIMIT 1"}));
  if (last.rows() == 0) return "";
  return FormatCursor(CursorKind::kFeed, epoch_,
                      {last.Number(0, 0), 1, static_cast<uint32_t>(last.Number(0, 1))});
}

absl::StatusOr<std::optional<std::string>> Reader::Get(Table table, std::string_view key) const {
  ASSIGN_OR_RETURN(
      const Result found,
      pool_.Run(Query{"SELECT value FROM scoresheet.rows WHERE key = $1", {RowKey(table, key)}}));
  if (found.rows() == 0) return std::nullopt;
  return std::string(found.Bytes(0, 0));
}

absl::StatusOr<std::vector<Row>> Reader::Scan(Table table, std::string_view begin,
                                              std::string_view end, size_t limit) const {
  const auto next_table = static_cast<Table>(static_cast<uint8_t>(table) + 1);
  ASSIGN_OR_RETURN(
      const Result found,
      pool_.Run(Query{
          "SELECT key, value FROM scoresheet.rows WHERE key >= $1 AND key < $2 "
          "ORDER BY key LIMIT $3",
          {RowKey(table, begin), RowKey(end.empty() ? next_table : table, end), Limit(limit)}}));
  std::vector<Row> rows;
  rows.reserve(found.rows());
  for (int i = 0; i < found.rows(); ++i) {
    rows.push_back(
        {table, std::string(found.Bytes(i, 0).substr(1)), std::string(found.Bytes(i, 1))});
  }
  return rows;
}

}  // namespace scoresheet::postgres

#undef SCORESHEET_PAGE_OF
