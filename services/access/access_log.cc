// Table::kAccessLog holds each entry by time, and again under each match that it names:
//
//   "/" sort key        the entry, with its matches
//   id "/" sort key     the entry, without them
//
// A sort key orders by time: 12 hex digits of milliseconds, 8 of this process's count of
// entries, and 8 random ones, which keep servers apart. It is also the cursor.

#include "services/access/access_log.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/base/paging.h"
#include "services/base/roles.h"
#include "services/base/secrets.h"
#include "services/matches/filter.h"
#include "services/matches/people/people.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

using google::protobuf::util::TimeUtil;

constexpr size_t kMatchesPerEntry = 1000;  // More are split, so that an entry fits a page.
constexpr size_t kSortKeyDigits = 28;
constexpr size_t kEntriesPerPage = 256;

struct StoredAccessEntry {
  int64_t at_ms = 0;
  PersonRef person = kNobody;
  uint32_t role = 0;  // A v1::Role.
  std::string method;
  bool failed = false;
  std::vector<std::string> matches;

  static void Fields(auto& self, auto& visit) {
    visit(self.at_ms, self.person, self.role, self.method, self.failed, self.matches);
  }
};

std::string FirstSortKeyAt(int64_t ms) { return fmt::format("{:012x}", std::max<int64_t>(ms, 0)); }

std::string NewSortKey(int64_t ms) {
  static std::atomic<uint32_t> count = 0;
  return fmt::format("{}{:08x}{}", FirstSortKeyAt(ms), count++,
                     absl::BytesToHexString(SecureRandomBytes(4)));
}

absl::StatusOr<std::string> SortKeyOf(std::string_view field,
                                      const google::protobuf::Timestamp& time) {
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds) {
    return Invalid("{}: expected a time in the years 1 to 9999", field);
  }
  return FirstSortKeyAt(TimeUtil::TimestampToMilliseconds(time));
}

// Reads one row more than a page holds: the next page starts there.
absl::StatusOr<std::vector<Row>> ScanAccessLog(const Store& store,
                                               const v1::ListAccessLogRequest& request) {
  const std::string& cursor = request.cursor();
  if (!cursor.empty() &&
      (cursor.size() != kSortKeyDigits || !std::ranges::all_of(cursor, absl::ascii_isxdigit))) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is not a cursor that this call gave out",
                  Quote(cursor));
  }
  RETURN_IF_ERROR(CheckNoneIsEmpty(request));
  if (!request.match().empty()) RETURN_IF_ERROR(CheckMatchId(request.match()));
  ASSIGN_OR_RETURN(const std::string since, SortKeyOf("since", request.since()));
  ASSIGN_OR_RETURN(const std::string until, SortKeyOf("until", request.until()));
  const std::string prefix = request.match() + "/";
  const std::string begin = prefix + std::max(since, cursor);
  const std::string end = prefix + (request.has_until() ? until : "~");
  if (begin >= end) return std::vector<Row>();
  return store.Scan(Table::kAccessLog, begin, end, kEntriesPerPage + 1);
}

absl::StatusOr<v1::AccessEntry> PresentAccessEntry(const Store& store,
                                                   const StoredAccessEntry& stored) {
  ASSIGN_OR_RETURN(const std::optional<std::string> name, NameOf(store, stored.person));
  v1::AccessEntry entry;
  *entry.mutable_at() = TimeUtil::MillisecondsToTimestamp(stored.at_ms);
  entry.set_subject(name.value_or(""));
  entry.set_role(static_cast<v1::Role>(stored.role));
  entry.set_method(stored.method);
  entry.mutable_matches()->Add(stored.matches.begin(), stored.matches.end());
  entry.set_failed(stored.failed);
  return entry;
}

}  // namespace

absl::Status AppendToAccessLog(Store& store, const Caller& caller, const AccessLogEntry& entry) {
  ASSIGN_OR_RETURN(const PersonRef person, ReferTo(store, StaffName(caller.subject)));
  auto match = entry.matches.begin();
  do {
    StoredAccessEntry stored{entry.at_ms, person, static_cast<uint32_t>(ToProto(caller.role)),
                             std::string(entry.method), entry.failed};
    const std::string key = "/" + NewSortKey(entry.at_ms);
    const std::string without_matches = Encode(stored);
    Transaction transaction;
    for (; match != entry.matches.end() && stored.matches.size() < kMatchesPerEntry; ++match) {
      stored.matches.push_back(*match);
      transaction.writes.push_back({Table::kAccessLog, *match + key, without_matches});
    }
    transaction.writes.push_back({Table::kAccessLog, key, Encode(stored)});
    RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  } while (match != entry.matches.end());
  return absl::OkStatus();
}

absl::StatusOr<v1::ListAccessLogResponse> ListAccessLog(const Store& store,
                                                        const v1::ListAccessLogRequest& request) {
  ASSIGN_OR_RETURN(const std::vector<Row> rows, ScanAccessLog(store, request));
  ASSIGN_OR_RETURN(const PersonRef wanted, FindPerson(store, StaffName(request.subject())));
  v1::ListAccessLogResponse page;
  if (!request.subject().empty() && wanted == kNobody) return page;

  size_t bytes = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string sort_key = rows[i].key.substr(request.match().size() + 1);
    if (i == kEntriesPerPage || bytes >= kPageBytes) {
      page.set_next_cursor(sort_key);
      break;
    }
    StoredAccessEntry entry;
    if (!Decode(*rows[i].value, entry)) {
      return Damaged("access log entry {} does not decode", sort_key);
    }
    if (wanted != kNobody && entry.person != wanted) continue;
    if (!request.match().empty()) entry.matches = {request.match()};
    ASSIGN_OR_RETURN(*page.add_entries(), PresentAccessEntry(store, entry));
    bytes += page.entries().rbegin()->ByteSizeLong();
  }
  return page;
}

}  // namespace scoresheet
