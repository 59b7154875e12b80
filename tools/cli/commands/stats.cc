#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/stats_report.h"

namespace scoresheet::cli {
namespace {

Exit RemarkOnUnreadable(uint64_t matches) {
  if (matches == 0) return Exit::kOk;
  Remark("{} in the store could not be folded, and may be missing here. `verify --all` says which.",
         Count(matches, "match", "matches"));
  return Exit::kFinding;
}

void RemarkOnLag(const v1::StatsProgress& progress) {
  if (progress.caught_up()) return;
  const std::string reach =
      progress.has_complete_at()
          ? "are complete up to " +
                google::protobuf::util::TimeUtil::ToString(progress.complete_at())
          : fmt::format("hold {} so far", Count(progress.matches(), "match", "matches"));
  Remark("The summaries are behind the log: they {}.", reach);
}

// Prints an answer a few thousand sources at a time, so that a large one is never held whole.
class AnswerPrinter {
 public:
  AnswerPrinter(v1::Metric metric, std::function<void(const v1::QueryStatsResponse&)> print)
      : metric_(metric), print_(std::move(print)) {}

  void Add(const v1::QueryStatsResponse& page) {
    constexpr int kSourcesAtOnce = 4096;
    if (part_.sources_size() >= kSourcesAtOnce && !page.sources().empty()) {
      print_(part_);
      const v1::GroupStats last = *part_.groups().rbegin();
      part_.Clear();
      if (GroupId(last) == GroupId(page.sources(0))) {
        *part_.add_groups() = last;
      }
    }
    part_.clear_progress();
    part_.MergeFrom(page);
    for (const v1::GroupStats& group : page.groups()) {
      before_ += group.before().matches();
      after_ += group.matches();
      for (const v1::GroupStats* side : {&group, &group.before()}) {
        listed_.open += side->matches_open();
        listed_.unplayed += side->matches_unplayed();
        listed_.unmeasured += side->matches_unmeasured();
      }
    }
  }

  // Of a comparison.
  bool HasEmptySide(size_t side) const { return (side == 0 ? before_ : after_) == 0; }

  Exit Finish() const {
    print_(part_);
    // The matches that are left out of no group, since theirs would have no figures.
    const LeftOut rest{part_.matches_open() - listed_.open,
                       part_.matches_unplayed() - listed_.unplayed,
                       part_.matches_unmeasured() - listed_.unmeasured};
    if (const std::string text = rest.Text(metric_); !text.empty()) {
      Remark("{}: {}.", part_.groups().empty() ? "Left out" : "Also left out", text);
    }
    RemarkOnLag(part_.progress());
    return RemarkOnUnreadable(part_.progress().matches_unreadable());
  }

 private:
  v1::Metric metric_;
  std::function<void(const v1::QueryStatsResponse&)> print_;
  v1::QueryStatsResponse part_;
  LeftOut listed_;
  uint64_t before_ = 0;
  uint64_t after_ = 0;
};

v1::ComparedSide SideOf(const std::string& word) {
  constexpr size_t kProfileIdDigits = 16;
  v1::ComparedSide side;
  if (const size_t dots = word.find(".."); dots != std::string::npos) {
    side.set_first_day(word.substr(0, dots));
    side.set_last_day(word.substr(dots + 2));
  } else if (word == "swapped" ||
             (word.size() == kProfileIdDigits && std::ranges::all_of(word, absl::ascii_isxdigit))) {
    side.set_profile_id(word);
  } else {
    side.set_version(word);
  }
  return side;
}

class StatsCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    scope_.Declare(arguments);
    arguments.Texts("--by LIST", by_,
                    "Apart for each: version, profile, bots, origin, day, stacks, label.NAME, "
                    "seat.NAME or setup.PATH");
    arguments.Switch("--pairs", pairs_, "Show what each two sources do together");
    arguments.Texts("--compare A B", sides_,
                    "Before and after: two profile ids, versions, or FIRST..LAST days");
    arguments.Switch("--merge", merge_, "Blend versions, profiles, and bots' matches with others");
    arguments.Switch("--wait", wait_, "First count every match that has ended, as is the default");
    arguments.Switch("--no-wait", no_wait_, "Answer at once, from the matches counted so far");
    arguments.Exclude("--wait", "--no-wait");
    output_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(output_.Open(json()));
    ASSIGN_OR_RETURN(const v1::QueryStatsRequest request, Request());
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    AnswerPrinter printer(request.scope().metric(), [&](const v1::QueryStatsResponse& part) {
      if (output_.wanted()) {
        ExportStats(request, part, output_);
      } else if (json()) {
        PrintStatsJson(request, part);
      } else {
        PrintStatsTables(request, part);
      }
    });
    RETURN_IF_ERROR(client().Stream(request, [&](const v1::QueryStatsResponse& page) {
      printer.Add(page);
      ShowProgress(Count(page.progress().matches(), "match", "matches") + " counted");
      return CheckOutput();
    }));
    Exit exit = printer.Finish();
    for (size_t side = 0; side < sides_.size(); ++side) {
      if (!printer.HasEmptySide(side)) continue;
      Remark("scoresheet: --compare: no finished match fits {}", Quote(sides_[side]));
      exit = Exit::kFinding;
    }
    RETURN_IF_ERROR(output_.Commit());
    return exit;
  }

 private:
  absl::StatusOr<v1::QueryStatsRequest> Request() const {
    v1::QueryStatsRequest request;
    RETURN_IF_ERROR(scope_.Fill(request));
    request.set_wait(!no_wait_ || local());
    request.set_split(!merge_);
    request.set_merge(merge_);
    request.set_all_kinds_if_no_relics(true);
    request.set_pairs(pairs_);
    for (const std::string& side : sides_) *request.add_compare() = SideOf(side);
    for (const std::string& list : by_) {
      for (const std::string& word : std::vector<std::string>(absl::StrSplit(list, ','))) {
        if (word.find('.') != std::string::npos) {
          request.add_segment_by(word);
          continue;
        }
        v1::Dimension dimension = v1::DIMENSION_UNSPECIFIED;
        v1::Dimension_Parse("DIMENSION_" + absl::AsciiStrToUpper(word), &dimension);
        if (dimension == v1::DIMENSION_UNSPECIFIED) {
          return CouldNotRun(
              fmt::format("--by: expected version, profile, bots, origin, day, stacks, label.NAME, "
                          "seat.NAME or setup.PATH, found {}",
                          Quote(word)));
        }
        request.add_by(dimension);
      }
    }
    return request;
  }

  ScopeOptions scope_;
  std::vector<std::string> by_;
  bool pairs_ = false;
  std::vector<std::string> sides_;
  bool merge_ = false;
  bool wait_ = false;
  bool no_wait_ = false;
  TableOutput output_;
};

class RebuildCommand final : public ClientCommand {
 public:
  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::RebuildResponse last;
    RETURN_IF_ERROR(client().Stream(v1::RebuildRequest(), [&](const v1::RebuildResponse& step) {
      last = step;
      ShowProgress(Count(step.matches(), "match", "matches") + " counted");
      return absl::OkStatus();
    }));
    PrintResult(JsonLine().AddFields(last, {"done"}), "Rebuilt the summaries of {}.",
                Count(last.matches(), "match", "matches"));
    return RemarkOnUnreadable(last.matches_unreadable());
  }
};

}  // namespace

void AddStats(CommandLine& commands) {
  commands.Add("stats", "Show what each relic does: triggers, picks and win rates",
               "stats --game relics --source safeguard_prism --by stacks",
               std::make_unique<StatsCommand>());
}

void AddRebuild(CommandLine& commands) {
  commands.Add("rebuild", "Make the summaries and the index again from the log", "rebuild",
               std::make_unique<RebuildCommand>());
}

}  // namespace scoresheet::cli
