// Table::kAccessLog holds each entry by time, and again under each match that it names:
//
//   "/" place        the entry, with its matches
//   id "/" place     the entry, without them
//
// A place is text that sorts by time: 12 hex digits of milliseconds, 8 of this process's count of
// entries, and 8 at random, which keep servers apart. It is also the cursor.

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
#include "services/matches/people/people.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

using google::protobuf::util::TimeUtil;

constexpr size_t kMatchesPerEntry = 1000;  // More take several entries, so that each fits a page.
constexpr size_t kPlaceDigits = 28;
constexpr size_t kLooksPerPage = 256;

struct StoredLook {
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

std::string FirstPlaceAt(int64_t ms) { return fmt::format("{:012x}", std::max<int64_t>(ms, 0)); }

std::string NewPlace(int64_t ms) {
  static std::atomic<uint32_t> count = 0;
  return fmt::format("{}{:08x}{}", FirstPlaceAt(ms), count++,
                     absl::BytesToHexString(SecureRandomBytes(4)));
}

absl::StatusOr<std::string> PlaceOf(std::string_view field,
                                    const google::protobuf::Timestamp& time) {
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds) {
    return Invalid("{}: expected a time in the years 1 to 9999", field);
  }
  return FirstPlaceAt(TimeUtil::TimestampToMilliseconds(time));
}

// One row more than a page takes, which is where the next page starts.
absl::StatusOr<std::vector<Row>> ScanLooks(const Store& store,
                                           const v1::ListAccessLogRequest& request) {
  const std::string& cursor = request.cursor();
  if (!cursor.empty() &&
      (cursor.size() != kPlaceDigits || !std::ranges::all_of(cursor, absl::ascii_isxdigit))) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is not a cursor that this call gave out",
                  Quote(cursor));
  }
  if (!request.match().empty()) RETURN_IF_ERROR(CheckMatchId(request.match()));
  ASSIGN_OR_RETURN(const std::string since, PlaceOf("since", request.since()));
  ASSIGN_OR_RETURN(const std::string until, PlaceOf("until", request.until()));
  const std::string prefix = request.match() + "/";
  const std::string begin = prefix + std::max(since, cursor);
  const std::string end = prefix + (request.has_until() ? until : "~");
  if (begin >= end) return std::vector<Row>();
  return store.Scan(Table::kAccessLog, begin, end, kLooksPerPage + 1);
}

absl::StatusOr<v1::AccessEntry> PresentLook(const Store& store, const StoredLook& look) {
  ASSIGN_OR_RETURN(const std::optional<std::string> name, NameOf(store, look.person));
  v1::AccessEntry entry;
  *entry.mutable_at() = TimeUtil::MillisecondsToTimestamp(look.at_ms);
  entry.set_subject(name.value_or(""));
  entry.set_role(static_cast<v1::Role>(look.role));
  entry.set_method(look.method);
  entry.mutable_matches()->Add(look.matches.begin(), look.matches.end());
  entry.set_failed(look.failed);
  return entry;
}

}  // namespace

absl::Status LogLook(Store& store, const Caller& caller, const Look& look) {
  ASSIGN_OR_RETURN(const PersonRef person, ReferTo(store, StaffName(caller.subject)));
  auto match = look.matches.begin();
  do {
    StoredLook stored{look.at_ms, person, static_cast<uint32_t>(ToProto(caller.role)),
                      std::string(look.method), look.failed};
    const std::string key = "/" + NewPlace(look.at_ms);
    const std::string without_matches = Encode(stored);
    Transaction transaction;
    for (; match != look.matches.end() && stored.matches.size() < kMatchesPerEntry; ++match) {
      stored.matches.push_back(*match);
      transaction.writes.push_back({Table::kAccessLog, *match + key, without_matches});
    }
    transaction.writes.push_back({Table::kAccessLog, key, Encode(stored)});
    RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  } while (match != look.matches.end());
  return absl::OkStatus();
}

absl::StatusOr<v1::ListAccessLogResponse> ListAccessLog(const Store& store,
                                                        const v1::ListAccessLogRequest& request) {
  ASSIGN_OR_RETURN(const std::vector<Row> rows, ScanLooks(store, request));
  ASSIGN_OR_RETURN(const PersonRef wanted, FindPerson(store, StaffName(request.subject())));
  v1::ListAccessLogResponse page;
  if (!request.subject().empty() && wanted == kNobody) return page;

  size_t bytes = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string place = rows[i].key.substr(request.match().size() + 1);
    if (i == kLooksPerPage || bytes >= kPageBytes) {
      page.set_next_cursor(place);
      break;
    }
    StoredLook look;
    if (!Decode(*rows[i].value, look)) return Damaged("access log entry {} does not decode", place);
    if (wanted != kNobody && look.person != wanted) continue;
    if (!request.match().empty()) look.matches = {request.match()};
    ASSIGN_OR_RETURN(*page.add_entries(), PresentLook(store, look));
    bytes += page.entries().rbegin()->ByteSizeLong();
  }
  return page;
}

}  // namespace scoresheet
