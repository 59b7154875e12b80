#include <unistd.h>

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/duration.h"
#include "tools/cli/interrupt_guard.h"

namespace scoresheet::cli {
namespace {

class PruneCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("--older-than TIME", age_, "Matches that ended so long ago, such as 365d");
    arguments.Time("--before TIME", before_ms_, "Instead, those that ended before this UTC time");
    arguments.Exclude("--older-than", "--before");
    arguments.Switch("--dry-run", dry_run_, "Only count, and change nothing");
    arguments.Switch("--yes", yes_, "Do not ask first; needed where there is no terminal");
    filter_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    if (!age_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration age, ParseDurationOption("--older-than", age_));
      before_ms_ = std::max<int64_t>(absl::ToUnixMillis(absl::Now() - age), 0);
    }
    if (!before_ms_) return CouldNotRun("--older-than is required, or --before");
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::PruneRequest request;
    *request.mutable_before() =
        google::protobuf::util::TimeUtil::MillisecondsToTimestamp(*before_ms_);
    if (const v1::MatchFilter filter = filter_.Get(); filter.ByteSizeLong() > 0) {
      *request.mutable_filter() = filter;
    }
    request.set_dry_run(dry_run_);
    if (!dry_run_ && !yes_) RETURN_IF_ERROR(Confirm(request));

    v1::PruneResponse totals;
    absl::Status status = Prune(request, totals);
    if (!dry_run_) {
      status = Within(fmt::format("stopped after pruning at least {}; run it again for the rest",
                                  Count(totals.pruned(), "match", "matches")),
                      status);
    }
    if (!status.ok() && totals.pruned() == 0) return status;
    if (json()) {
      JsonLine().AddFields(totals, {"matches", "done", "next_cursor"}).Print();
    } else {
      Describe(totals);
    }
    RETURN_IF_ERROR(status);
    return totals.damaged() == 0 ? Exit::kOk : Exit::kFinding;
  }

 private:
  // Counts, and fails unless someone at the terminal agrees.
  absl::Status Confirm(v1::PruneRequest request) {
    request.set_dry_run(true);
    v1::PruneResponse count;
    RETURN_IF_ERROR(client().Stream(request, [&](const v1::PruneResponse& step) {
      ShowProgress(Count(step.pruned(), "match", "matches"));
      count = step;
      return absl::OkStatus();
    }));
    Remark("This would remove for ever {} that ended before {} UTC.",
           Count(count.pruned(), "match", "matches"), TimeText(request.before()));
    if (isatty(STDIN_FILENO) == 0) return CouldNotRun("nothing was pruned: pass --yes to go ahead");
    if (count.pruned() == 0) return absl::OkStatus();

    WriteStderr("Go ahead? [y/N] ");
    std::string answer;
    std::getline(std::cin, answer);
    answer = absl::AsciiStrToLower(absl::StripAsciiWhitespace(answer));
    return answer == "y" || answer == "yes" ? absl::OkStatus() : CouldNotRun("nothing was pruned");
  }

  // A call for each step, so that the server is never ahead of the list.
  absl::Status Prune(v1::PruneRequest request, v1::PruneResponse& totals) {
    const InterruptGuard interruption;
    request.set_one_step(true);
    while (!totals.done()) {
      if (interruption.requested()) return CouldNotRun("interrupted");
      RETURN_IF_ERROR(client().Stream(request, [&](const v1::PruneResponse& step) {
        if (json()) {
          for (const std::string& match : step.matches()) JsonLine().Add("match", match).Print();
        }
        totals.set_pruned(totals.pruned() + step.pruned());
        totals.set_events(totals.events() + step.events());
        totals.set_disputed(totals.disputed() + step.disputed());
        totals.set_damaged(totals.damaged() + step.damaged());
        totals.set_done(step.done());
        request.set_cursor(step.next_cursor());
        return absl::OkStatus();
      }));
      RETURN_IF_ERROR(CheckOutput());
      ShowProgress(Count(totals.pruned(), "match", "matches"));
    }
    return absl::OkStatus();
  }

  void Describe(const v1::PruneResponse& totals) const {
    Say("{} {}, with {}.", dry_run_ ? "This would prune" : "Pruned",
        Count(totals.pruned(), "match", "matches"), Count(totals.events(), "event"));
    if (totals.disputed() > 0) {
      Say("Spared: {} under dispute.", Count(totals.disputed(), "match", "matches"));
    }
    if (totals.damaged() > 0) {
      Say("Spared: {}, which `scoresheet verify --all` names.",
          Count(totals.damaged(), "damaged match", "damaged matches"));
    }
    if (!dry_run_ && totals.pruned() > 0) Say("`scoresheet compact` gives the space back now.");
  }

  std::string age_;
  std::optional<int64_t> before_ms_;
  bool dry_run_ = false;
  bool yes_ = false;
  FilterOptions filter_;
};

class TombstoneCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", match_, "The pruned match's id");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::GetTombstoneRequest request;
    request.set_match(match_);
    ASSIGN_OR_RETURN(const auto response, client().Call(request));
    JsonLine().AddFields(response.tombstone()).Print();
    return Exit::kOk;
  }

 private:
  std::string match_;
};

}  // namespace

void AddPrune(CommandLine& commands) {
  commands.Add("prune", "Remove old finished matches for ever, and leave signed tombstones",
               "prune --older-than 365d --dry-run", std::make_unique<PruneCommand>());
  commands.Add("tombstone", "Print the signed tombstone of a pruned match", "tombstone m1",
               std::make_unique<TombstoneCommand>());
}

}  // namespace scoresheet::cli
