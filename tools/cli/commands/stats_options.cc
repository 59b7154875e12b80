#include "tools/cli/commands/stats_options.h"

namespace scoresheet::cli {

void DeclareExportFormat(Arguments& arguments, std::string& format) {
  arguments.Choice("--format F", format, {"csv", "jsonl"}, "Export one flat table");
}

absl::Status CheckExportFormat(const std::string& format, bool json) {
  return json && !format.empty() ? CouldNotRun("--format excludes --json") : absl::OkStatus();
}

void ScopeOptions::Declare(Arguments& arguments) {
  matches_.Declare(arguments);
  arguments.Require("--game");
  arguments.Text("--source S", *scope_.mutable_source(), "Only this source, such as a relic's id");
  arguments.Text("--kind K", *scope_.mutable_kind(),
                 "The kind of effect that is a trigger; by default, relic_effect");
  arguments.Number("--stacks N", stacks_, 1, "Only what happened at this many stacks");
  arguments.Path("--profile FILE", profile_path_,
                 "Only matches under this profile: JSON, what differs from the default");
  arguments.Text("--profile-id ID", profile_id_, "The same, by an id that `stats` shows");
  arguments.Exclude("--profile", "--profile-id");
  arguments.Switch("--bots", bots_, "Only matches that bots played");
  arguments.Switch("--no-bots", no_bots_, "Only the others");
  arguments.Exclude("--bots", "--no-bots");
  arguments.Text("--first-day DAY", *scope_.mutable_first_day(),
                 "Only matches that ended on this day or later: YYYY-MM-DD, in UTC");
  arguments.Text("--last-day DAY", *scope_.mutable_last_day(), "Or on this day or earlier");
}

absl::StatusOr<v1::StatsScope> ScopeOptions::Scope() const {
  v1::StatsScope scope = scope_;
  scope.set_stacks(stacks_.value_or(0));
  if (bots_ || no_bots_) scope.set_bots(bots_);
  if (!profile_id_.empty()) scope.set_profile_id(profile_id_);
  if (!profile_path_.empty()) {
    ASSIGN_OR_RETURN(*scope.mutable_profile(), ReadPayloadFile(profile_path_));
  }
  return scope;
}

}  // namespace scoresheet::cli
