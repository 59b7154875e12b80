#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/formats/match_source.h"

namespace scoresheet::cli {
namespace {

// Each match is a call of its own, so a few at once hide the round trips.
constexpr size_t kMatchesInFlight = 8;

// PGN is made to be published, so of private labels it holds only the tags that a PGN file brought.
// Returns whether there were others.
bool DropPrivateLabels(v1::Match& match) {
  auto& labels = *match.mutable_labels();
  const bool played_here =
      match.origin() == v1::ORIGIN_LIVE || (match.has_parent() && !match.parent().imported());
  const auto has = [&](const char* name) { return labels.count(name) > 0; };
  const bool from_pgn =
      !played_here && (has("Event") || has("Site") || has("Date") || has("Result"));
  const size_t before = labels.size();
  for (auto label = labels.begin(); label != labels.end();) {
    const bool kept = (from_pgn && absl::ascii_isupper(label->first[0])) ||
                      std::ranges::count(match.public_labels(), label->first) > 0;
    label = kept ? std::next(label) : labels.erase(label);
  }
  return labels.size() < before;
}

class ExportCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    choice_.Declare(arguments);
    arguments.Choice("--format F", format_, {"jsonl", "pgn"},
                     "By default jsonl, or pgn for a .pgn file");
    arguments.Switch("--all-labels", all_labels_, "Put private labels in PGN too");
    arguments.Path("-o,--output FILE", path_, "Write here instead of to standard output");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(choice_.Check());
    pgn_ = format_.empty() ? absl::EndsWithIgnoreCase(path_, ".pgn") : format_ == "pgn";
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    RETURN_IF_ERROR(output_.Open(path_));

    RETURN_IF_ERROR(choice_.ForEach(client(), std::bind_front(&ExportCommand::Export, this)));
    while (!fetching_.empty()) RETURN_IF_ERROR(WriteOldest());
    // The older file may hold the only copy of what is missing.
    if (output_.is_file() && (exported_ == 0 || (unreadable_ && output_.replaces()))) {
      Remark("{}, so {} is left as it was.",
             exported_ == 0 ? "There is no match to export" : "Some matches could not be read",
             path_);
      return Exit::kFinding;
    }
    RETURN_IF_ERROR(output_.Commit());
    if (!path_.empty() || exported_ == 0) {
      Remark("Exported {}.", Count(exported_, "match", "matches"));
    }
    if (trimmed_ > 0) {
      Remark("Left out private labels of {}; --all-labels adds them.",
             Count(trimmed_.load(), "match", "matches"));
    }
    return exit_;
  }

 private:
  absl::Status Export(const std::string& id) {
    fetching_.push_back(std::async(std::launch::async, [this, id] { return Fetch(id); }));
    return fetching_.size() < kMatchesInFlight ? absl::OkStatus() : WriteOldest();
  }

  absl::Status WriteOldest() {
    const absl::StatusOr<std::string> text = fetching_.front().get();
    fetching_.pop_front();
    if (!text.ok()) {
      const bool unfit_for_pgn = pgn_ && ReasonOf(text.status()) == v1::REASON_INVALID_REQUEST;
      unreadable_ |= !unfit_for_pgn;
      return ContinueAfterFinding(text.status(), exit_);
    }
    RETURN_IF_ERROR(output_.Write(*text));
    ShowProgress(Count(++exported_, "match", "matches"));
    return absl::OkStatus();
  }

  // One match, in the format asked for. It runs on a thread of its own.
  absl::StatusOr<std::string> Fetch(const std::string& id) {
    v1::StreamMatchRequest request;
    request.set_match(id);
    request.mutable_viewer()->mutable_auditor();
    request.set_form(pgn_ ? v1::PAYLOAD_FORM_PROTO : v1::PAYLOAD_FORM_JSON);
    request.set_bare(!pgn_);
    v1::Match match;
    std::vector<v1::Event> events;
    RETURN_IF_ERROR(client().Stream(request, [&](v1::StreamMatchResponse&& page) {
      if (page.has_match()) match = std::move(*page.mutable_match());
      for (v1::Event& event : *page.mutable_events()) events.push_back(std::move(event));
      return absl::OkStatus();
    }));

    std::ostringstream text;
    if (pgn_) {
      const bool trimmed = !all_labels_ && DropPrivateLabels(match);
      RETURN_IF_ERROR(Within(id, WritePgn(match, events, text)));
      if (trimmed) ++trimmed_;
    } else {
      ASSIGN_OR_RETURN(const std::vector<v1::ViewReport> reports, FetchReports(id));
      RETURN_IF_ERROR(Within(id, WriteMatchFile(match, events, text, reports)));
    }
    return std::move(text).str();
  }

  absl::StatusOr<std::vector<v1::ViewReport>> FetchReports(const std::string& id) {
    v1::ListReportsRequest request;
    request.mutable_viewer()->mutable_auditor();
    request.set_match(id);
    std::vector<v1::ViewReport> reports;
    absl::Status status = client().List(request, [&](const v1::ListReportsResponse& page) {
      reports.insert(reports.end(), page.reports().begin(), page.reports().end());
      return absl::OkStatus();
    });
    // Analysts and spectators may read a finished match, but not what its clients reported.
    if (!status.ok() && ReasonOf(status) != v1::REASON_NOT_ALLOWED) return status;
    return reports;
  }

  MatchSelection choice_;
  std::string format_;
  std::string path_;
  bool all_labels_ = false;

  bool pgn_ = false;
  OutputFile output_;
  uint64_t exported_ = 0;
  std::atomic<uint64_t> trimmed_ = 0;
  bool unreadable_ = false;
  Exit exit_ = Exit::kOk;
  std::deque<std::future<absl::StatusOr<std::string>>> fetching_;
};

}  // namespace

void AddExport(CommandLine& commands) {
  commands.Add("export", "Write matches as a match file or as PGN",
               "export --all --game chess --format pgn -o games.pgn --data store",
               std::make_unique<ExportCommand>());
}

}  // namespace scoresheet::cli
