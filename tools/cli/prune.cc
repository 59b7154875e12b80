#include "absl/time/clock.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands.h"
#include "tools/cli/duration.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

class PruneCommand final : public ClientCommand {
 public:
  void DeclareOwn(Arguments& arguments) override {
    arguments.Text("--older-than TIME", age_, "Matches that ended so long ago, such as 365d");
    arguments.Time("--before TIME", before_ms_, "Instead, those that ended before this UTC time");
    arguments.Exclude("--older-than", "--before");
    arguments.Switch("--dry-run", dry_run_, "Only count, and change nothing");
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
    *request.mutable_filter() = filter_.Get();
    request.set_dry_run(dry_run_);

    v1::PruneResponse totals;
    RETURN_IF_ERROR(client().Stream(request, [&](const v1::PruneResponse& step) {
      if (json()) {
        for (const std::string& match : step.matches()) JsonLine().Add("match", match).Print();
      }
      ShowProgress(Count(step.pruned(), "match", "matches"));
      totals = step;
      return absl::OkStatus();
    }));
    json() ? JsonLine().AddFields(totals, {"matches", "done"}).Print() : Describe(totals);
    return totals.damaged() == 0 ? Exit::kOk : Exit::kFinding;
  }

 private:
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
  FilterOptions filter_;
};

class TombstoneCommand final : public ClientCommand {
 public:
  void DeclareOwn(Arguments& arguments) override {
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
