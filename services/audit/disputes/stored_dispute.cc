#include "services/audit/disputes/stored_dispute.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/base/paging.h"
#include "services/matches/filter.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

// docs/internals/tables.md describes the rows. `Encode` puts a text's length first, so no index's
// prefix starts another's.
std::string RecordKey(std::string_view match, std::string_view ticket) {
  return "d" + Encode(match, ticket);
}
std::string AllIndex() { return "a"; }
std::string MatchIndex(std::string_view match) { return "m" + Encode(match); }
std::string StateIndex(v1::DisputeState state) { return "s" + Encode(state); }
std::string TicketIndex(std::string_view ticket) { return "t" + Encode(ticket); }

constexpr size_t kSortKeyDigits = 32;

// Orders every index by the time a dispute was opened. It is also a cursor.
std::string SortKeyOf(const v1::Dispute& dispute) {
  const int64_t ms = google::protobuf::util::TimeUtil::TimestampToMilliseconds(dispute.opened_at());
  return fmt::format("{:016x}{:016x}", std::max<int64_t>(ms, 0),
                     Xxh3(RecordKey(dispute.match(), dispute.ticket())));
}

std::string NarrowestIndex(const v1::ListDisputesRequest& request) {
  if (!request.ticket().empty()) return TicketIndex(request.ticket());
  if (!request.match().empty()) return MatchIndex(request.match());
  return request.state() == v1::DISPUTE_STATE_UNSPECIFIED ? AllIndex()
                                                          : StateIndex(request.state());
}

absl::Status CheckListing(const Store& store, const v1::ListDisputesRequest& request) {
  RETURN_IF_ERROR(CheckNoneIsEmpty(request));
  const std::string& cursor = request.cursor();
  if (!cursor.empty() &&
      (cursor.size() != kSortKeyDigits || !std::ranges::all_of(cursor, absl::ascii_isxdigit))) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is not a cursor that this call gave out",
                  Quote(cursor));
  }
  if (!v1::DisputeState_IsValid(request.state())) return Invalid("state: unknown value");
  // A mistyped id must not look like a match with no disputes.
  return request.match().empty() ? absl::OkStatus() : store.GetMatch(request.match()).status();
}

absl::StatusOr<StoredDispute> ReadListed(const Store& store, const Row& row, std::string& match) {
  std::string ticket;
  if (Decode(*row.value, match, ticket)) {
    ASSIGN_OR_RETURN(StoredDispute stored, StoredDispute::Read(store, match, ticket));
    if (stored.exists()) return stored;
  }
  return Damaged("a dispute is listed, but it is missing");
}

bool IsWanted(const v1::Dispute& dispute, const v1::ListDisputesRequest& request) {
  return (request.match().empty() || request.match() == dispute.match()) &&
         (request.state() == v1::DISPUTE_STATE_UNSPECIFIED || request.state() == dispute.state());
}

absl::Status CheckTicket(const std::string& ticket) {
  if (ticket.empty()) return Invalid("ticket: an id is required");
  RETURN_IF_ERROR(CheckLimit("a ticket's id", ticket.size(), limits::kTicketBytes, "bytes"));
  if (std::ranges::none_of(ticket, absl::ascii_iscntrl)) return absl::OkStatus();
  return Invalid("ticket: {} holds a control character", Quote(ticket));
}

std::string ChecksumOf(std::string_view note) {
  return std::string(AsBytes(Sha256({note})).substr(0, 2));
}

bool ParseRecord(const std::string& bytes, storage::v1::DisputeRecord& record) {
  return record.ParseFromString(bytes) && !record.sources().empty() &&
         record.sources_size() == record.dispute().entries_size();
}

}  // namespace

absl::StatusOr<StoredDispute> StoredDispute::Read(const Store& store, const std::string& match,
                                                  const std::string& ticket) {
  if (match.empty()) return Invalid("match: an id is required");
  RETURN_IF_ERROR(CheckTicket(ticket));
  StoredDispute stored;
  stored.as_read_.key = RecordKey(match, ticket);
  ASSIGN_OR_RETURN(stored.as_read_.value, store.Get(Table::kDisputes, stored.as_read_.key));
  if (stored.exists() && !ParseRecord(*stored.as_read_.value, stored.record_)) {
    return Damaged("dispute {} about match {} does not decode", Quote(ticket), Quote(match));
  }
  stored.state_as_read_ = stored.dispute().state();
  stored.dispute().set_match(match);
  stored.dispute().set_ticket(ticket);
  return stored;
}

absl::Status StoredDispute::CheckExists() const {
  if (exists()) return absl::OkStatus();
  return Refuse(v1::REASON_UNKNOWN_NAME, "there is no dispute {} about match {}",
                Quote(dispute().ticket()), Quote(dispute().match()));
}

bool StoredDispute::HasNote(int index, std::string_view note) const {
  return source(index).changed() || dispute().entries(index).note() == note;
}

bool StoredDispute::MayRestore(int index, std::string_view note) const {
  if (!source(index).changed()) return false;
  const v1::DisputeEntry& entry = dispute().entries(index);
  if (entry.redacted()) return source(index).redacted_checksum() == ChecksumOf(note);
  return entry.note() != note && MayHaveBeen(entry.note(), note);
}

v1::DisputeEntry& StoredDispute::Add(v1::DisputeEntryKind kind, int64_t now_ms,
                                     storage::v1::EntrySource source) {
  *record_.add_sources() = std::move(source);
  v1::DisputeEntry& entry = *dispute().add_entries();
  entry.set_entry(dispute().entries_size());
  entry.set_kind(kind);
  *entry.mutable_at() = ToTimestamp(now_ms);
  return entry;
}

void StoredDispute::Redact(int index) {
  record_.mutable_sources(index)->set_redacted_checksum(
      ChecksumOf(dispute().entries(index).note()));
  dispute().mutable_entries(index)->clear_note();
  dispute().mutable_entries(index)->set_redacted(true);
  record_.mutable_sources(index)->set_changed(true);
}

void StoredDispute::AddTo(Transaction& transaction) const {
  transaction.conditions.push_back(as_read_);
  transaction.writes.push_back({Table::kDisputes, as_read_.key, record_.SerializeAsString()});
  if (dispute().state() == state_as_read_) return;

  const std::string sort_key = SortKeyOf(dispute());
  const auto add_to_index = [&](const std::string& index) {
    transaction.writes.push_back(
        {Table::kDisputes, index + sort_key, Encode(dispute().match(), dispute().ticket())});
  };
  add_to_index(StateIndex(dispute().state()));
  if (exists()) {
    transaction.writes.push_back({Table::kDisputes, StateIndex(state_as_read_) + sort_key, {}});
  } else {
    add_to_index(AllIndex());
    add_to_index(MatchIndex(dispute().match()));
    add_to_index(TicketIndex(dispute().ticket()));
  }
}

absl::StatusOr<v1::Dispute> StoredDispute::Present(const Store& store) const {
  v1::Dispute shown = dispute();
  for (int i = 0; i < shown.entries_size(); ++i) {
    ASSIGN_OR_RETURN(const auto name, NameOf(store, source(i).author()));
    shown.mutable_entries(i)->set_author(name.value_or(""));
  }
  return shown;
}

absl::StatusOr<v1::GetDisputeResponse> GetDispute(const Store& store,
                                                  const v1::GetDisputeRequest& request) {
  ASSIGN_OR_RETURN(const StoredDispute stored,
                   StoredDispute::Read(store, request.match(), request.ticket()));
  RETURN_IF_ERROR(stored.CheckExists());
  v1::GetDisputeResponse response;
  ASSIGN_OR_RETURN(*response.mutable_dispute(), stored.Present(store));
  return response;
}

absl::StatusOr<v1::ListDisputesResponse> ListDisputes(const Store& store,
                                                      const v1::ListDisputesRequest& request) {
  constexpr size_t kScannedPerPage = 1024;
  RETURN_IF_ERROR(CheckListing(store, request));
  const std::string index = NarrowestIndex(request);
  ASSIGN_OR_RETURN(const std::vector<Row> rows,
                   store.Scan(Table::kDisputes, index + request.cursor() + '\0', index + '~',
                              kScannedPerPage + 1));
  const size_t limit = request.page_size() == 0 ? kScannedPerPage : request.page_size();
  v1::ListDisputesResponse page;
  size_t bytes = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i == kScannedPerPage || bytes >= kPageBytes ||
        std::cmp_equal(page.disputes_size(), limit)) {
      page.set_next_cursor(rows[i - 1].key.substr(index.size()));
      break;
    }
    std::string match;
    const absl::StatusOr<StoredDispute> stored = ReadListed(store, rows[i], match);
    if (absl::IsDataLoss(stored.status())) {
      page.add_missed_matches(IsUtf8(match) ? match : "");
      continue;
    }
    RETURN_IF_ERROR(stored.status());
    if (!IsWanted(stored->dispute(), request)) continue;
    ASSIGN_OR_RETURN(*page.add_disputes(), stored->Present(store));
    bytes += page.disputes().rbegin()->ByteSizeLong();
  }
  return page;
}

absl::StatusOr<uint64_t> EraseFromDisputes(Store& store, const Erasure& erasure) {
  return erasure.RewriteRows(
      store, Table::kDisputes, "d", "e", [&](Row& row) -> absl::StatusOr<bool> {
        storage::v1::DisputeRecord record;
        if (!ParseRecord(*row.value, record)) {
          if (!erasure.IsNamedIn(*row.value)) return false;
          return Damaged("dispute {} holds the id, but does not decode", Quote(row.key.substr(1)));
        }
        if (!erasure.Reaches(record.dispute().match())) return false;
        bool changed = false;
        for (int i = 0; i < record.sources_size(); ++i) {
          if (!erasure.Scrub(*record.mutable_dispute()->mutable_entries(i)->mutable_note()))
            continue;
          record.mutable_sources(i)->set_changed(true);
          changed = true;
        }
        if (changed) row.value = record.SerializeAsString();
        return changed;
      });
}

}  // namespace scoresheet
