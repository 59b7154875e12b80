#include "services/replay/export.h"

#include <optional>

#include "engine/core/status.h"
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

  // Not to be called again after `complete`, or a failure.
  absl::Status Next(v1::ExportItem& item) {
    if (turn_) {
      ASSIGN_OR_RETURN(v1::ViewReport* const report, PeekReport());
      if (report != nullptr && report->turn() <= *turn_) {
        item.mutable_report()->Swap(report);
        ++next_report_;
        return absl::OkStatus();
      }
    }
    while (next_event_ == events_.events_size() && more_events_) {
      ASSIGN_OR_RETURN(Page<v1::StreamMatchResponse> page, pager_->NextPage());
      more_events_ = !page.last;
      events_ = std::move(page.response).value_or(v1::StreamMatchResponse());
      next_event_ = 0;
      if (turn_) continue;
      turn_ = 0;
      item.mutable_match()->Swap(events_.mutable_match());
      return absl::OkStatus();
    }
    if (next_event_ == events_.events_size()) {
      item.set_complete(true);
    } else {
      item.mutable_event()->Swap(events_.mutable_events(next_event_++));
      turn_ = item.event().turn();
    }
    return absl::OkStatus();
  }

 private:
  // Null after the last.
  absl::StatusOr<v1::ViewReport*> PeekReport() {
    while (next_report_ == reports_.reports_size()) {
      if (!more_reports_) return nullptr;
      ASSIGN_OR_RETURN(reports_, ListReports(repository_, reports_request_));
      more_reports_ = !reports_.next_cursor().empty();
      reports_request_.set_cursor(reports_.next_cursor());
      next_report_ = 0;
    }
    return reports_.mutable_reports(next_report_);
  }

  const MatchRepository& repository_;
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
      if (!match_) match_.emplace(repository_, request_, request_.matches(done_));
      v1::ExportItem& item = *page.add_items();
      if (absl::Status status = match_->Next(item); !status.ok()) {
        if (ReasonOf(status) == v1::REASON_UNSPECIFIED) return status;
        *item.mutable_error() = ToError(status);
      }
      bytes += item.ByteSizeLong();
      if (item.complete() || item.has_error()) {
        match_.reset();
        ++done_;
      }
    }
    return Page<v1::ExportMatchesResponse>{std::move(page), done_ == request_.matches_size()};
  }

 private:
  const MatchRepository repository_;
  const v1::ExportMatchesRequest request_;
  int done_ = 0;
  std::optional<MatchItems> match_;
};

}  // namespace

std::unique_ptr<Pager<v1::ExportMatchesResponse>> PageExport(const MatchRepository& repository,
                                                             v1::ExportMatchesRequest request) {
  return std::make_unique<ExportPager>(repository, std::move(request));
}

}  // namespace scoresheet
