#include <algorithm>
#include <sstream>

#include "absl/strings/match.h"
#include "engine/core/limits.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/export_tables.h"
#include "tools/formats/match_source.h"

namespace scoresheet::cli {
namespace {

// Turns one match's items into text. None of it is output until the match is known to be whole.
class MatchText {
 public:
  explicit MatchText(bool pgn) : pgn_(pgn) {}

  absl::Status Add(v1::ExportItem& item) {
    if (item.has_report()) {
      reports_.push_back(std::move(*item.mutable_report()));
      return absl::OkStatus();
    }
    if (item.has_error()) return FromError(item.error());
    if (item.has_match()) {
      match_ = std::move(*item.mutable_match());
      return absl::OkStatus();
    }
    if (!pgn_) RETURN_IF_ERROR(WriteLine());
    if (item.has_event()) events_.push_back(std::move(*item.mutable_event()));
    if (!item.complete() || !pgn_) return absl::OkStatus();
    std::ostringstream game;
    RETURN_IF_ERROR(WritePgn(match_, events_, game));
    return text_.Write(game.view());
  }

  const Spool& text() const { return text_; }

 private:
  // That of the last event, or else of the header, now that its reports have all come.
  absl::Status WriteLine() {
    ASSIGN_OR_RETURN(const std::string line, events_.empty()
                                                 ? MatchFileOpening(match_, reports_)
                                                 : MatchFileEvent(events_[0], reports_));
    events_.clear();
    reports_.clear();
    return text_.Write(line);
  }

  bool pgn_;
  v1::Match match_;
  std::vector<v1::Event> events_;  // Not yet written.
  std::vector<v1::ViewReport> reports_;
  Spool text_;
};

// PGN is made to be published, so of private labels it holds only the tags that a PGN file brought.
// Returns whether there were others.
bool DropPrivateLabels(v1::Match& match) {
  if (match.from_pgn()) return false;
  auto& labels = *match.mutable_labels();
  const size_t before = labels.size();
  for (auto label = labels.begin(); label != labels.end();) {
    const bool kept = std::ranges::count(match.public_labels(), label->first) > 0;
    label = kept ? std::next(label) : labels.erase(label);
  }
  return labels.size() < before;
}

class ExportCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    choice_.Declare(arguments);
    arguments.Choice("--format F", format_, {"jsonl", "pgn", "csv"},
                     "By default jsonl, or pgn for a .pgn file, or csv with --tables");
    arguments.Switch("--all-labels", all_labels_, "Put private labels in PGN too");
    arguments.Path("-o,--output FILE", path_, "Write here instead of to standard output");
    arguments.Path("--tables DIR", folder_,
                   "Instead, write matches, seats, events and effects there");
    arguments.Exclude("--tables", "--output");
    arguments.Exclude("--tables", "--all-labels");
  }

  absl::StatusOr<Exit> Run() override {
    if (!folder_.empty()) return RunTables();
    if (format_ == "csv") return CouldNotRun("--format: expected jsonl or pgn without --tables");
    RETURN_IF_ERROR(choice_.Check());
    pgn_ = format_.empty() ? absl::EndsWithIgnoreCase(path_, ".pgn") : format_ == "pgn";
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    RETURN_IF_ERROR(output_.Open(path_));

    Exit listing = Exit::kOk;
    RETURN_IF_ERROR(
        choice_.ForEach(client(), std::bind_front(&ExportCommand::Export, this), listing));
    RETURN_IF_ERROR(ExportQueued());
    if (listing != Exit::kOk) {
      unreadable_ = true;
      exit_ = listing;
    }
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
             Count(trimmed_, "match", "matches"));
    }
    return exit_;
  }

 private:
  absl::StatusOr<Exit> RunTables() {
    if (format_ == "pgn") return CouldNotRun("--tables takes --format csv or jsonl");
    choice_.all |= choice_.ids.empty();
    RETURN_IF_ERROR(choice_.Check());
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    return ExportTables(client(), choice_, folder_, format_.empty() ? "csv" : format_);
  }

  absl::Status Export(const std::string& id) {
    queued_.push_back(id);
    return queued_.size() < limits::kListItems ? absl::OkStatus() : ExportQueued();
  }

  absl::Status ExportQueued() {
    if (queued_.empty()) return absl::OkStatus();
    v1::ExportMatchesRequest request;
    for (std::string& id : std::exchange(queued_, {})) request.add_matches(std::move(id));
    request.mutable_viewer()->mutable_auditor();
    request.set_form(pgn_ ? v1::PAYLOAD_FORM_PROTO : v1::PAYLOAD_FORM_JSON);
    request.set_bare(!pgn_);
    request.set_reports(!pgn_);

    MatchText match(pgn_);
    absl::Status status;
    bool trimmed = false;
    int done = 0;
    return client().Stream(request, [&](v1::ExportMatchesResponse&& page) -> absl::Status {
      for (v1::ExportItem& item : *page.mutable_items()) {
        if (done == request.matches_size()) return CouldNotRun("the server sent too many matches");
        if (item.has_match())
          trimmed = pgn_ && !all_labels_ && DropPrivateLabels(*item.mutable_match());
        if (status.ok()) status = match.Add(item);
        if (!item.complete() && !item.has_error()) continue;
        if (status.ok() && trimmed) ++trimmed_;
        RETURN_IF_ERROR(Finish(request.matches(done++), match, std::exchange(status, {})));
        match = MatchText(pgn_);
      }
      return absl::OkStatus();
    });
  }

  absl::Status Finish(const std::string& id, const MatchText& match, const absl::Status& status) {
    if (!status.ok()) {
      const bool unfit_for_pgn = pgn_ && ReasonOf(status) == v1::REASON_INVALID_REQUEST;
      unreadable_ |= !unfit_for_pgn;
      const bool named = MessageOf(status).find(Quote(id)) != std::string_view::npos;
      return ContinueAfterFinding(named ? status : Within(id, status), exit_);
    }
    RETURN_IF_ERROR(match.text().CopyTo(output_));
    ShowProgress(Count(++exported_, "match", "matches"));
    return absl::OkStatus();
  }

  MatchSelection choice_;
  std::string format_;
  std::string path_;
  std::string folder_;
  bool all_labels_ = false;

  bool pgn_ = false;
  OutputFile output_;
  uint64_t exported_ = 0;
  uint64_t trimmed_ = 0;
  bool unreadable_ = false;
  Exit exit_ = Exit::kOk;
  std::vector<std::string> queued_;  // Ids for the next call.
};

}  // namespace

void AddExport(CommandLine& commands) {
  commands.Add("export", "Write matches as a match file, as PGN or as tables",
               "export --all --game chess --format pgn -o games.pgn --data store",
               std::make_unique<ExportCommand>());
}

}  // namespace scoresheet::cli
