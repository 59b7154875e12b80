#include "services/store/copy.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/future_status.h"

namespace scoresheet {
namespace {

constexpr char kCopyMarker[] = "copy-under-way";  // In kSecrets. Its value identifies the source.
constexpr size_t kCopyPage = 64;

// The summaries hold the totals of pruned matches, which cannot be rebuilt from any log.
bool IsCopied(Table table) { return table != Table::kIndexes; }
bool IsCopyMarker(const Row& row) { return row.table == Table::kSecrets && row.key == kCopyMarker; }

absl::StatusOr<std::vector<Block>> AllBlocks(const Store& store, const std::string& id) {
  std::vector<Block> all;
  while (true) {
    ASSIGN_OR_RETURN(std::vector<Block> page, store.ReadBlocks(id, all.size(), kCopyPage));
    if (page.empty()) return all;
    std::ranges::move(page, std::back_inserter(all));
  }
}

// Takes `copied` off the front of `blocks`. False if they do not start with it.
bool RemovePrefix(const std::vector<Block>& copied, std::vector<Block>& blocks) {
  if (copied.size() > blocks.size()) return false;
  for (size_t i = 0; i < copied.size(); ++i) {
    std::vector<Event>& events = blocks[i].events;
    const auto [missed, rest] = std::ranges::mismatch(copied[i].events, events);
    if (missed != copied[i].events.end()) return false;
    if (rest == events.end() && copied[i].chain != blocks[i].chain) return false;
    events.erase(events.begin(), rest);
  }
  std::erase_if(blocks, [](const Block& block) { return block.events.empty(); });
  return true;
}

absl::StatusOr<std::set<std::pair<std::string, Notice>>> Notices(const Store& store) {
  std::set<std::pair<std::string, Notice>> notices;
  for (std::string cursor;;) {
    ASSIGN_OR_RETURN(const std::vector<FeedEntry> page, store.ReadFeed(cursor, 4096));
    if (page.empty()) return notices;
    for (const FeedEntry& entry : page) {
      if (entry.notice != Notice::kNone) notices.emplace(entry.match, entry.notice);
    }
    cursor = page.back().cursor;
  }
}

// One pass over both stores. It repairs each difference or, when checking, fails at the first.
class CopyPass {
 public:
  CopyPass(const Store& from, Store& to, bool checking)
      : from_(from), to_(to), progress_{checking} {}

  absl::StatusOr<CopyProgress> Run(const std::function<void(const CopyProgress&)>& report) {
    for (std::string cursor;;) {
      ASSIGN_OR_RETURN(const std::vector<StoredMatch> page, from_.ListMatches(cursor, kCopyPage));
      if (page.empty()) break;
      for (const StoredMatch& match : page) RETURN_IF_ERROR(CopyMatch(match));
      cursor = page.back().cursor;
      report(progress_);
    }
    RETURN_IF_ERROR(Flush());
    RETURN_IF_ERROR(CopyNotices());
    for (int table = 1; table < std::numeric_limits<uint8_t>::max(); ++table) {
      if (!IsCopied(static_cast<Table>(table))) continue;
      RETURN_IF_ERROR(CopyTable(static_cast<Table>(table)));
    }
    RETURN_IF_ERROR(Flush());
    return progress_;
  }

 private:
  absl::Status CopyMatch(const StoredMatch& match) {
    ++progress_.matches;
    progress_.events += match.events;
    const std::string what = "match " + Quote(match.id);
    RETURN_IF_ERROR(Within(what, from_.CheckId(match)));
    MatchWrite write{.id = match.id, .summary = match.summary};
    ASSIGN_OR_RETURN(write.blocks, AllBlocks(from_, match.id));

    const absl::StatusOr<StoredMatch> copy = to_.GetMatch(match.id);
    if (absl::IsNotFound(copy.status())) {
      write.header = match.header;
    } else {
      RETURN_IF_ERROR(copy.status());
      ASSIGN_OR_RETURN(const std::vector<Block> copied, AllBlocks(to_, match.id));
      if (copy->header != match.header || !RemovePrefix(copied, write.blocks)) return Differs(what);
      if (write.blocks.empty() && copy->summary == match.summary) return absl::OkStatus();
      write.expected_events = copy->events;
    }
    size_t bytes = match.header.size();
    for (const Block& block : write.blocks) {
      for (const Event& event : block.events) bytes += sizeof(event) + event.body.size();
    }
    return Repair(what, {std::move(write)}, bytes);
  }

  absl::Status CopyNotices() {
    ASSIGN_OR_RETURN(const auto wanted, Notices(from_));
    ASSIGN_OR_RETURN(const auto present, Notices(to_));
    for (const auto& [id, notice] : wanted) {
      if (present.contains({id, notice})) continue;
      const bool removes = notice == Notice::kRemoved;
      if (!removes && wanted.contains({id, Notice::kRemoved})) continue;
      MatchWrite write{.id = id, .notice = notice};
      const absl::StatusOr<StoredMatch> match = to_.GetMatch(id);
      if (removes && absl::IsNotFound(match.status())) {
        write.header = "";  // Created and removed at once, so that its id is taken here too.
      } else {
        RETURN_IF_ERROR(match.status());
        write.expected_events = match->events;
      }
      RETURN_IF_ERROR(Repair("the feed", {write}, 0));
    }
    return absl::OkStatus();
  }

  // A merge join of the two stores, a page at a time, up to where the shorter page ends.
  // ForEachRow would cost a round trip to the other store for each row.
  absl::Status CopyTable(Table table) {
    for (std::string begin;;) {
      ASSIGN_OR_RETURN(std::vector<Row> wanted, from_.Scan(table, begin, "", kCopyPage));
      ASSIGN_OR_RETURN(const std::vector<Row> present, to_.Scan(table, begin, "", kCopyPage));
      std::optional<std::string> end;
      for (const auto* page : {&std::as_const(wanted), &present}) {
        if (page->size() == kCopyPage && (!end || page->back().key < *end)) end = page->back().key;
      }

      std::map<std::string, std::pair<std::optional<std::string>, std::optional<std::string>>> rows;
      for (Row& row : wanted) rows[row.key].first = std::move(row.value);
      for (const Row& row : present) rows[row.key].second = row.value;
      for (auto& [key, values] : rows) {
        const Row row{table, key, values.first};
        if ((end && key > *end) || values.first == values.second || IsCopyMarker(row)) continue;
        RETURN_IF_ERROR(Repair(fmt::format("table {}", static_cast<int>(table)), {.writes = {row}},
                               row.value.value_or("").size()));
      }
      if (!end) return absl::OkStatus();
      begin = *end + '\0';
    }
  }

  static absl::Status Differs(std::string_view what) {
    return Damaged("{} is not the same in the copy; empty its database and start again", what);
  }

  absl::Status Repair(std::string_view what, Transaction transaction, size_t bytes) {
    constexpr size_t kWindowBytes = 16 * limits::kMiB;
    if (progress_.checking) return Differs(what);
    bytes += limits::kKiB;
    if (in_flight_bytes_ + bytes > kWindowBytes) RETURN_IF_ERROR(Flush());
    in_flight_bytes_ += bytes;
    to_.Commit(std::move(transaction), in_flight_.emplace_back().Setter());
    return absl::OkStatus();
  }

  absl::Status Flush() {
    absl::Status status;
    for (FutureStatus& commit : in_flight_) status.Update(commit.Wait());
    in_flight_.clear();
    in_flight_bytes_ = 0;
    return status;
  }

  const Store& from_;
  Store& to_;
  CopyProgress progress_;
  std::vector<FutureStatus> in_flight_;
  size_t in_flight_bytes_ = 0;
};

absl::Status BeginCopy(const Store& from, Store& to) {
  ASSIGN_OR_RETURN(const std::string source, StoreIdentity(from));
  ASSIGN_OR_RETURN(const std::optional<std::string> marker, to.Get(Table::kSecrets, kCopyMarker));
  if (marker == source) return absl::OkStatus();
  if (marker) return absl::FailedPreconditionError("it holds an unfinished copy of another store");
  // Every server that has run on a store has left a secret in it.
  ASSIGN_OR_RETURN(const std::vector<Row> secrets, to.Scan(Table::kSecrets, "", "", 1));
  ASSIGN_OR_RETURN(const std::string target, StoreIdentity(to));
  if (!secrets.empty() || !target.empty()) {
    return absl::FailedPreconditionError(
        "it is already in use, or holds an earlier copy; a copy needs an empty database");
  }
  return to.CommitAndWait({.conditions = {{Table::kSecrets, kCopyMarker}},
                           .writes = {{Table::kSecrets, kCopyMarker, source}}});
}

}  // namespace

// A cursor holds its store's epoch, and the feed's first entry never changes.
absl::StatusOr<std::string> StoreIdentity(const Store& store) {
  ASSIGN_OR_RETURN(const std::vector<FeedEntry> first, store.ReadFeed("", 1));
  return first.empty() ? "" : first[0].cursor;
}

absl::StatusOr<CopyProgress> CopyStore(const Store& from, Store& to,
                                       const std::function<void(const CopyProgress&)>& report) {
  RETURN_IF_ERROR(Within("cannot copy into the store", BeginCopy(from, to)));
  RETURN_IF_ERROR(CopyPass(from, to, /*checking=*/false).Run(report).status());
  return CopyPass(from, to, /*checking=*/true).Run(report);
}

absl::Status FinishCopy(Store& to) {
  return to.CommitAndWait({.writes = {{Table::kSecrets, kCopyMarker}}});
}

absl::Status CheckNoCopyUnderWay(const Store& store) {
  ASSIGN_OR_RETURN(const std::optional<std::string> marker,
                   store.Get(Table::kSecrets, kCopyMarker));
  if (!marker) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a migration into this store has not finished; run `scoresheet migrate` again");
}

}  // namespace scoresheet
