#include "services/replay/export.h"

#include <atomic>
#include <deque>
#include <optional>

#include "engine/core/status.h"
#include "services/base/executor.h"
#include "services/matches/write/reports.h"
#include "services/replay/replay.h"

namespace scoresheet {
namespace {

// Merges one match's events and reports by turn, holding a page of each.
class MatchItems {
 public:
  MatchItems(const MatchRepository& repository, const v1::ExportMatchesRequest& request,
             const std::string& id)
      : repository_(repository),
        // As in the access table, where neither role may call ListReports.
        more_reports_(request.reports() && !request.viewer().has_spectator() &&
                      !request.viewer().has_analyst()) {
    v1::StreamMatchRequest events;
    events.set_match(id);
    *events.mutable_viewer() = request.viewer();
    events.set_form(request.form());
    events.set_bare(request.bare());
    pager_ = PageMatch(repository, std::move(events));
    reports_request_.set_match(id);
    *reports_request_.mutable_viewer() = request.viewer();
  }

  // Reads what `Next` needs first, and returns its size. That is all of a small match.
  size_t Prefetch() {
    status_ = ReadEvents();
    if (status_.ok()) status_ = PeekReport().status();
    return events_.ByteSizeLong() + reports_.ByteSizeLong();
  }

  // Not to be called again after `complete`, or a failure.
  absl::Status Next(v1::ExportItem& item) {
    if (!turn_) {
      if (status_.ok() && !events_.has_match()) status_ = ReadEvents();
      RETURN_IF_ERROR(status_);
      turn_ = 0;
      item.mutable_match()->Swap(events_.mutable_match());
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(v1::ViewReport* const report, PeekReport());
    if (report != nullptr && report->turn() <= *turn_) {
      item.mutable_report()->Swap(report);
      ++next_report_;
      return absl::OkStatus();
    }
    while (next_event_ == events_.events_size() && more_events_) RETURN_IF_ERROR(ReadEvents());
    if (next_event_ == events_.events_size()) {
      item.set_complete(true);
    } else {
      item.mutable_event()->Swap(events_.mutable_events(next_event_++));
      turn_ = item.event().turn();
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ReadEvents() {
    ASSIGN_OR_RETURN(Page<v1::StreamMatchResponse> page, pager_->NextPage());
    more_events_ = !page.last;
    events_ = std::move(page.response).value_or(v1::StreamMatchResponse());
    next_event_ = 0;
    if (!more_events_) pager_ = nullptr;  // With its fold.
    return absl::OkStatus();
  }

  // Null after the last.
  absl::StatusOr<v1::ViewReport*> PeekReport() {
    while (next_report_ == reports_.reports_size()) {
      if (!more_reports_) return nullptr;
      // Most matches have none, and this spares looking the match up again.
      ReportReader stored(repository_.store(), reports_request_.match(), /*turn=*/0);
      ASSIGN_OR_RETURN(more_reports_, stored.Peek());
      if (!more_reports_) return nullptr;
      ASSIGN_OR_RETURN(reports_, ListReports(repository_, reports_request_));
      more_reports_ = !reports_.next_cursor().empty();
      reports_request_.set_cursor(reports_.next_cursor());
      next_report_ = 0;
    }
    return reports_.mutable_reports(next_report_);
  }

  const MatchRepository& repository_;
  absl::Status status_;           // Of reading its first page.
  std::optional<uint32_t> turn_;  // Empty before the header.

  std::unique_ptr<Pager<v1::StreamMatchResponse>> pager_;
  v1::StreamMatchResponse events_;
  int next_event_ = 0;
  bool more_events_ = true;

  v1::ListReportsRequest reports_request_;
  v1::ListReportsResponse reports_;
  int next_report_ = 0;
  bool more_reports_;
};

class ExportPager : public Pager<v1::ExportMatchesResponse> {
 public:
  ExportPager(const MatchRepository& repository, v1::ExportMatchesRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::ExportMatchesResponse>> NextPage() override {
    if (request_.matches().empty()) return Invalid("matches: at least one id is required");
    v1::ExportMatchesResponse page;
    for (size_t bytes = 0; done_ < request_.matches_size() && !PageIsFull(bytes);) {
      if (ahead_.empty()) ReadAhead();
      v1::ExportItem& item = *page.add_items();
      if (absl::Status status = ahead_.front().Next(item); !status.ok()) {
        if (ReasonOf(status) == v1::REASON_UNSPECIFIED) return status;
        *item.mutable_error() = ToError(status);
      }
      bytes += item.ByteSizeLong();
      if (item.complete() || item.has_error()) {
        ahead_.pop_front();
        ++done_;
      }
    }
    return Page<v1::ExportMatchesResponse>{std::move(page), done_ == request_.matches_size()};
  }

 private:
  // Begins the next matches on all cores, for as long as they are small.
  void ReadAhead() {
    constexpr size_t kMatchesAhead = 128;
    for (int i = done_; i < request_.matches_size() && ahead_.size() < kMatchesAhead; ++i) {
      ahead_.emplace_back(repository_, request_, request_.matches(i));
    }
    std::atomic<size_t> bytes = 0;
    ParallelForTimeSlice(ahead_.size(), [&](size_t i) {
      if (bytes < kPageBytes) bytes += ahead_[i].Prefetch();
    });
  }

  const MatchRepository repository_;
  const v1::ExportMatchesRequest request_;
  int done_ = 0;
  std::deque<MatchItems> ahead_;  // From the match at `done_` on.
};

}  // namespace

std::unique_ptr<Pager<v1::ExportMatchesResponse>> PageExport(const MatchRepository& repository,
                                                             v1::ExportMatchesRequest request) {
  return std::make_unique<ExportPager>(repository, std::move(request));
}

}  // namespace scoresheet
