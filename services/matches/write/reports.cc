#include "services/matches/write/reports.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "services/base/canonical_json.h"
#include "services/base/paging.h"
#include "services/matches/present.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

constexpr size_t kReportedHashBytes = 128;
constexpr uint32_t kReporters = limits::kSeats + 1;
constexpr uint32_t kLastPlace = (limits::kMatchEvents + 1) * kReporters;

// One number orders all of a match's reports, and serves as both key and cursor.
uint32_t PlaceOf(const v1::ViewReport& report) {
  return report.turn() * kReporters + ReporterOf(report);
}

std::string ReportPrefix(std::string_view match) { return fmt::format("{}/r", match); }

std::string ReportKey(std::string_view prefix, uint32_t place) {
  return fmt::format("{}{:08x}", prefix, place);
}

std::string ReporterName(const v1::ViewReport& report) {
  return report.referee() ? "the referee" : fmt::format("seat {}", report.seat());
}

absl::StatusOr<std::string> NormalHash(const std::string& hash) {
  RETURN_IF_ERROR(CheckLimit("a hash", hash.size(), kReportedHashBytes, "bytes"));
  if (!std::ranges::all_of(hash, absl::ascii_isgraph)) {
    return Invalid("hash: expected printable ASCII with no spaces, found {}", Quote(hash));
  }
  return std::ranges::all_of(hash, absl::ascii_isxdigit) ? absl::AsciiStrToLower(hash) : hash;
}

absl::StatusOr<std::string> NormalView(const std::string& view) {
  if (view.empty()) return view;
  RETURN_IF_ERROR(CheckLimit("a view", view.size(), limits::kStateBytes, "bytes"));
  const absl::StatusOr<nlohmann::json> json = ParseJson(view);
  if (!json.ok()) return Within("view", json.status());
  if (!json->is_object()) return Invalid("view: expected an object, found {}", json->type_name());
  std::string canonical = CanonicalJson(*json);
  RETURN_IF_ERROR(CheckLimit("a view", canonical.size(), limits::kStateBytes, "bytes"));
  // Its line in an export wraps it twice, and must still be readable.
  RETURN_IF_ERROR(Within("view", ParseJson("[[" + canonical + "]]").status()));
  return canonical;
}

absl::StatusOr<v1::ViewReport> NormalReport(const v1::ViewReport& given, const MatchRecord& match) {
  if (given.has_after_events()) return Invalid("after_events: only an import may set it");
  if (given.referee() && given.seat() != 0) return Invalid("give a seat or referee, not both");
  if (given.seat() >= match.header.seats()) {
    return Invalid("there is no such seat: this match has {}, from 0", match.header.seats());
  }
  if (given.turn() > match.turns) {
    return Refuse(v1::REASON_PAST_THE_END, "the match has reached only turn {}", match.turns);
  }
  if (given.hash().empty() && given.view().empty()) return Invalid("it needs a hash or a view");
  v1::ViewReport report = given;
  ASSIGN_OR_RETURN(*report.mutable_hash(), NormalHash(given.hash()));
  ASSIGN_OR_RETURN(*report.mutable_view(), NormalView(given.view()));
  return report;
}

absl::Status DecodeReport(std::string_view row, v1::ViewReport& report) {
  if (Decode(row, *report.mutable_hash(), *report.mutable_view()) && IsUtf8(report.hash()) &&
      IsUtf8(report.view())) {
    return absl::OkStatus();
  }
  return Damaged("{}'s stored report of turn {} does not decode", ReporterName(report),
                 report.turn());
}

}  // namespace

uint32_t ReporterOf(const v1::ViewReport& report) {
  return report.referee() ? limits::kSeats : report.seat();
}

Viewer ViewerOf(const v1::ViewReport& report) {
  return report.referee() ? Viewer::Auditor() : Viewer::InSeat(report.seat());
}

absl::Status ReportWriter::Add(const v1::ViewReport& report) {
  absl::StatusOr<v1::ViewReport> normal = NormalReport(report, draft_.match()->record);
  const absl::Status status = normal.ok() ? Merge(*std::move(normal)) : normal.status();
  if (status.ok()) return absl::OkStatus();
  return Within(fmt::format("{}'s report of turn {}", ReporterName(report), report.turn()), status);
}

absl::Status ReportWriter::Add(const v1::NewEvent& event, uint32_t turn) {
  if (event.client_hash().empty() && event.client_view().empty()) return absl::OkStatus();
  v1::ViewReport report;
  report.set_turn(turn);
  // The referee acts for a seat, but swaps and ends a match for itself.
  report.set_referee(event.sender() == v1::SENDER_REFEREE && !event.has_action());
  report.set_seat(report.referee() ? 0 : event.seat());
  report.set_hash(event.client_hash());
  report.set_view(event.client_view());
  return Add(report);
}

absl::Status ReportWriter::Merge(v1::ViewReport report) {
  // A turn that this draft makes can have no report yet, so a hash costs a move no read.
  std::string* row = nullptr;
  if (report.turn() > stored_turns_) {
    row = &new_turns_[PlaceOf(report)];
  } else {
    ASSIGN_OR_RETURN(row, Touch(ReportKey(ReportPrefix(draft_.id()), PlaceOf(report))));
  }
  v1::ViewReport kept = report;
  RETURN_IF_ERROR(DecodeReport(row->empty() ? Encode("", "") : *row, kept));
  const auto clash = [](const std::string& first, const std::string& second) {
    return !first.empty() && !second.empty() && first != second;
  };
  if (clash(kept.hash(), report.hash()) || clash(kept.view(), report.view())) {
    if (on_conflict_ == OnConflict::kIgnore) return absl::OkStatus();
    return Refuse(v1::REASON_MATCH_CONFLICT, "another is stored already, and the first stands");
  }

  if (kept.hash().empty()) kept.set_hash(report.hash());
  if (kept.view().empty() && !report.view().empty()) {
    const absl::Status room = Charge(report);
    if (room.ok()) {
      kept.set_view(std::move(*report.mutable_view()));
    } else if (on_conflict_ == OnConflict::kRefuse || ReasonOf(room) != v1::REASON_LIMIT_EXCEEDED) {
      return room;
    } else if (kept.hash().empty()) {
      kept.set_hash(ViewHash(report.view()));
    }
  }
  *row = Encode(kept.hash(), kept.view());
  return absl::OkStatus();
}

// Each reporter has a share of its own, so that none can crowd out another's evidence.
absl::Status ReportWriter::Charge(const v1::ViewReport& report) {
  const size_t share = limits::kMatchBytes / (draft_.match()->record.header.seats() + 1);
  ASSIGN_OR_RETURN(std::string* const row,
                   Touch(fmt::format("{}/v{:02x}", draft_.id(), ReporterOf(report))));
  uint64_t bytes = 0;
  if (!row->empty() && !Decode(*row, bytes))
    return Damaged("the size of its stored views does not decode");
  bytes += report.view().size();
  RETURN_IF_ERROR(CheckLimit("one reporter's share of views", bytes, share, "bytes"));
  *row = Encode(bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::string*> ReportWriter::Touch(const std::string& key) {
  const auto [row, is_new] = rows_.try_emplace(key);
  if (is_new) {
    ASSIGN_OR_RETURN(auto stored, draft_.repository().store().Get(Table::kReports, key));
    row->second.after = row->second.before = stored.value_or("");
    draft_.Require({Table::kReports, key, std::move(stored)});
  }
  return &row->second.after;
}

void ReportWriter::Finish() {
  if (rows_.empty() && new_turns_.empty()) return;
  draft_.Require(NotPruned(draft_.id()));
  draft_.ReserveRows(rows_.size() + new_turns_.size());
  for (auto& [key, row] : std::exchange(rows_, {})) {
    if (row.after != row.before) draft_.Write({Table::kReports, key, std::move(row.after)});
  }
  const std::string prefix = ReportPrefix(draft_.id());
  for (auto& [place, value] : std::exchange(new_turns_, {})) {
    draft_.Write({Table::kReports, ReportKey(prefix, place), std::move(value)});
  }
}

ReportReader::ReportReader(const Store& store, const std::string& match, uint32_t turn,
                           uint32_t seat)
    : store_(store),
      prefix_(ReportPrefix(match)),
      next_key_(ReportKey(prefix_, std::min(turn, limits::kMatchEvents + 1) * kReporters + seat)) {}

absl::StatusOr<const v1::ViewReport*> ReportReader::Peek() {
  constexpr size_t kRowsAtOnce = 32;  // Each may hold a whole view.
  if (!ahead_.empty()) return &ahead_.front();
  ASSIGN_OR_RETURN(const std::vector<Row> rows,
                   store_.Scan(Table::kReports, next_key_, prefix_ + "g", kRowsAtOnce));
  for (const Row& row : rows) {
    uint32_t place = 0;
    if (!absl::SimpleHexAtoi(row.key.substr(prefix_.size()), &place)) {
      return Damaged("a report's key, {}, does not decode", Quote(row.key));
    }
    v1::ViewReport& report = ahead_.emplace_back();
    report.set_turn(place / kReporters);
    report.set_referee(place % kReporters == limits::kSeats);
    report.set_seat(place % kReporters % limits::kSeats);
    RETURN_IF_ERROR(DecodeReport(row.value.value_or(""), report));
    next_key_ = ReportKey(prefix_, place + 1);
  }
  return ahead_.empty() ? nullptr : &ahead_.front();
}

v1::ViewReport ReportReader::Take() {
  v1::ViewReport report = std::move(ahead_.front());
  ahead_.pop_front();
  return report;
}

absl::StatusOr<v1::ReportViewsResponse> DraftReports(Draft& draft,
                                                     const v1::ReportViewsRequest& request) {
  if (draft.match() == nullptr) {
    return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(draft.id()));
  }
  if (request.reports().empty()) return Invalid("reports: a call needs at least one");
  ReportWriter writer(draft, ReportWriter::OnConflict::kRefuse);
  for (const v1::ViewReport& report : request.reports()) RETURN_IF_ERROR(writer.Add(report));
  writer.Finish();
  v1::ReportViewsResponse response;
  response.set_duplicate(draft.empty());
  return response;
}

absl::StatusOr<v1::ListReportsResponse> ListReports(const MatchRepository& repository,
                                                    const v1::ListReportsRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  uint32_t place = 0;
  if (!request.cursor().empty() &&
      (!absl::SimpleAtoi(request.cursor(), &place) || place > kLastPlace)) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is no cursor of a list of reports",
                  Quote(request.cursor()));
  }

  // A page is closed by what it shows, so its length tells nothing of the reports passed over.
  v1::ListReportsResponse page;
  if (!viewer.is_auditor() && !viewer.seat()) return page;
  ReportReader reader(repository.store(), match.id, place / kReporters, place % kReporters);
  for (size_t bytes = 0; bytes < kPageBytes;) {
    ASSIGN_OR_RETURN(const v1::ViewReport* next, reader.Peek());
    if (next == nullptr) return page;
    v1::ViewReport report = reader.Take();
    if (!viewer.Knows(ReporterOf(report))) continue;
    place = PlaceOf(report) + 1;
    bytes += (*page.add_reports() = std::move(report)).ByteSizeLong();
  }
  page.set_next_cursor(std::to_string(place));
  return page;
}

absl::StatusOr<uint64_t> EraseFromReports(Store& store, const Erasure& erasure) {
  const std::string quoted = CanonicalJson(erasure.player);
  const auto is_whole_value = [&](const std::string& view) {
    return std::ranges::any_of(std::string_view(",]}"), [&](char after) {
      return view.find(quoted + after) != std::string::npos;
    });
  };
  return erasure.RewriteRows(store, Table::kReports, "", "", [&](Row& row) {
    const std::string match = row.key.substr(0, row.key.find('/'));
    std::string hash;
    std::string view;
    if (!row.key.starts_with(ReportPrefix(match)) || !Decode(*row.value, hash, view)) return false;
    // In other people's matches, as with labels, only a value that is the whole id counts.
    const bool own = erasure.matches.contains(match);
    const bool in_hash = own && erasure.Scrub(hash);
    const bool in_view =
        own ? erasure.IsNamedIn(view) : erasure.Reaches(match) && is_whole_value(view);
    if (!in_hash && !in_view) return false;
    row.value = Encode(hash.empty() ? ViewHash(view) : hash, in_view ? "" : view);
    return true;
  });
}

}  // namespace scoresheet
