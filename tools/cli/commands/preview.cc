#include <fmt/format.h>

#include "services/base/json_diff.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/totals.h"

namespace scoresheet::cli {
namespace {

std::string FirstDifferenceText(const v1::Divergence& divergence) {
  if (!divergence.changes().empty()) return ChangeText(divergence.changes(0));
  return divergence.reason().empty() ? "(no field shows it)" : "";
}

std::string SequelText(const v1::Divergence& divergence) {
  const std::string was = PlacedOutcomeText(divergence.outcome(), divergence.seats());
  const std::string is = PlacedOutcomeText(divergence.patched_outcome(), divergence.seats());
  const uint32_t turn = divergence.last_turn();
  switch (divergence.verdict()) {
    case v1::PREVIEW_VERDICT_SAME_OUTCOME:
      return "still " + is;
    case v1::PREVIEW_VERDICT_OUTCOME_CHANGED:
      return fmt::format("{} at turn {}; was {}", is, turn, was);
    case v1::PREVIEW_VERDICT_ILLEGAL:
      return fmt::format("refused at turn {}: {}", turn, divergence.reason());
    case v1::PREVIEW_VERDICT_LOG_ENDED:
      return divergence.has_patched_outcome()
                 ? fmt::format("{} at turn {}; is still open", is, turn)
                 : fmt::format("undecided when the log ends, at turn {}", turn);
    default:
      return "DAMAGED: " + divergence.reason();
  }
}

void PrintPreviewVerdicts(const v1::PreviewResponse& totals) {
  Say("{} of {} {}.", Grouped(totals.diverged()), Count(totals.matches(), "match", "matches"),
      totals.diverged() == 1 ? "diverges" : "diverge");
  const auto row = [](uint64_t matches, std::string_view what) {
    Say("{:>9}  {}", Grouped(matches), what);
  };
  if (totals.diverged() > 0) {
    row(totals.same_outcome(), "end with the same winners and ranks");
    row(totals.outcome_changed(), "end with other winners or ranks");
    row(totals.illegal(), "outcome unknown: the patched rules refuse what was recorded");
    row(totals.log_ended(), "outcome unknown: the log ends before the match does");
  }
  if (totals.damaged() > 0) {
    Say("{} damaged, and not compared: see `scoresheet verify`.",
        Count(totals.damaged(), "more is", "more are"));
  }
}

std::string ShiftText(const auto& before, const auto& after) {
  const auto text = [](const auto& number) { return GroupedDigits(fmt::to_string(number)); };
  return before == after ? text(before) : text(before) + " -> " + text(after);
}

// Writes a table of at most `limit` rows, after an empty line.
template <typename Items, typename MakeRow>
void PrintFirstRows(TextTable table, const Items& items, uint32_t omitted, uint32_t limit,
                    const MakeRow& make_row) {
  const uint32_t shown = std::min<uint32_t>(items.size(), limit);
  if (shown == 0) return;
  for (uint32_t i = 0; i < shown; ++i) table.Add(make_row(items[i]));
  Write("\n" + table.Take());
  const uint32_t more = items.size() - shown + omitted;
  if (more > 0) Say("and {} more", Grouped(more));
}

void PrintPreviewTables(const v1::PreviewResponse& totals, uint32_t limit) {
  using Cells = std::vector<std::string>;
  PrintFirstRows({"FIRST FIELD TO DIFFER", ">MATCHES"}, totals.first_fields(),
                 totals.first_fields_omitted(), limit, [](const v1::FirstField& f) {
                   return Cells{f.field(), Grouped(f.matches())};
                 });
  PrintFirstRows({"SOURCE", "KIND", ">TRIGGERS", ">TOTAL VALUE", ">IN MATCHES"}, totals.sources(),
                 totals.sources_omitted(), limit, [](const v1::SourceShift& shift) {
                   const auto& was = shift.before();
                   const auto& is = shift.after();
                   return Cells{shift.source(), shift.kind(),
                                ShiftText(was.triggers(), is.triggers()),
                                ShiftText(ExactTotal(was, "total_value", was.total_value()),
                                          ExactTotal(is, "total_value", is.total_value())),
                                ShiftText(was.matches_triggered(), is.matches_triggered())};
                 });
}

class PreviewCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Path("--profile FILE", profile_path_, "JSON: the patch to lay over each profile");
    arguments.Path("--rules FILE", rules_path_, "Another version of the game's script");
    arguments.Text("--rules-version V", rules_version_, "Or a version that is already added");
    arguments.Exclude("--rules", "--rules-version");
    arguments.Texts("--ignore FIELD", ignored_, "A field of the state that may differ");
    arguments.Text("--match M", match_, "Only this match");
    filter_.Declare(arguments);
    arguments.Text("--profile-id ID", profile_id_,
                   "Only matches under this profile, as in `stats`");
    arguments.Text("--first-day DAY", *scope_.mutable_first_day(),
                   "Only matches that ended on this day or later: YYYY-MM-DD, in UTC");
    arguments.Text("--last-day DAY", *scope_.mutable_last_day(), "Or on this day or earlier");
    where_.Declare(arguments);
    arguments.Text("--source S", *scope_.mutable_source(), "Show how only this source moves");
    arguments.Text("--kind K", *scope_.mutable_kind(), "Show how only this kind of effect moves");
    arguments.Number("--show N", shown_, 0, "The most rows in each table; --json gives all");
  }

  absl::StatusOr<Exit> Run() override {
    ASSIGN_OR_RETURN(const v1::PreviewRequest request, MakeRequest());
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::PreviewResponse totals;
    RETURN_IF_ERROR(client().Stream(request, [&](v1::PreviewResponse&& page) {
      for (const v1::Divergence& divergence : page.divergences()) Print(divergence);
      ShowProgress(Count(page.matches(), "match", "matches") + " compared");
      totals = std::move(page);
      return CheckOutput();
    }));

    if (json()) {
      JsonLine().AddFields(totals, {"divergences", "done"}).Print();
    } else {
      PrintSummary(totals);
    }
    if (totals.matches() == 0) Remark("Nothing was compared. That is not a pass.");
    const bool passed = totals.matches() > 0 && totals.diverged() + totals.damaged() == 0;
    return passed ? Exit::kOk : Exit::kFinding;
  }

 private:
  absl::StatusOr<v1::PreviewRequest> MakeRequest() const {
    v1::PreviewRequest request;
    request.mutable_viewer()->mutable_auditor();
    *request.mutable_filter() = filter_.Get();
    *request.mutable_scope() = scope_;
    RETURN_IF_ERROR(where_.AddTo(*request.mutable_scope()));
    if (!profile_id_.empty()) request.mutable_scope()->set_profile_id(profile_id_);
    if (!match_.empty()) request.set_match(match_);
    request.mutable_ignore()->Add(ignored_.begin(), ignored_.end());
    if (profile_path_.empty() && rules_path_.empty() && rules_version_.empty()) {
      return CouldNotRun("give the patch: --profile FILE, --rules FILE, or both");
    }
    if (request.filter().game().empty() && match_.empty() && rules_path_.empty()) {
      return CouldNotRun("a patch is for one game: name it with --game");
    }
    ASSIGN_OR_RETURN(*request.mutable_profile(), ReadPayloadFile(profile_path_));
    if (!rules_version_.empty()) request.set_version(rules_version_);
    if (!rules_path_.empty()) {
      ASSIGN_OR_RETURN(*request.mutable_script(), ReadScriptSource(rules_path_));
      request.set_language(LanguageOfFile(rules_path_));
    }
    return request;
  }

  void Print(const v1::Divergence& divergence) {
    if (json()) return JsonLine().AddFields(divergence).Print();
    if (++divergences_ > *shown_) return;
    table_.Add({divergence.match(), std::to_string(divergence.turn()),
                FirstDifferenceText(divergence), SequelText(divergence)});
  }

  void PrintSummary(const v1::PreviewResponse& totals) {
    if (divergences_ > 0 && *shown_ > 0) {
      Write(table_.Take());
      if (divergences_ > *shown_) Say("and {} more", Grouped(divergences_ - *shown_));
      Say("");
    }
    PrintPreviewVerdicts(totals);
    PrintPreviewTables(totals, *shown_);
  }

  std::string profile_path_;
  std::string rules_path_;
  std::string rules_version_;
  std::vector<std::string> ignored_;
  std::string match_;
  FilterOptions filter_;
  WhereOption where_;
  v1::StatsScope scope_;
  std::string profile_id_;
  std::optional<uint32_t> shown_ = 10;

  TextTable table_{"MATCH", ">TURN", "FIRST DIFFERENCE", "THEN"};
  uint64_t divergences_ = 0;
};

}  // namespace

void AddPreview(CommandLine& commands) {
  commands.Add("preview", "Replay stored matches under a patch, and report what changes",
               "preview --game relics --profile patch.json", std::make_unique<PreviewCommand>());
}

}  // namespace scoresheet::cli
