#include "tools/cli/commands/import_report.h"

#include <algorithm>

#include "engine/core/status.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/failure.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

void ImportReport::Stored(const v1::ImportResult& result, const v1::MatchSpec& spec,
                          uint32_t seats) {
  ++matches_;
  if (result.duplicate()) {
    ++duplicates_;
  } else {
    const auto earlier = open_turns_.extract(result.match());
    if (earlier.empty()) ++stored_;
    turns_ += result.turns() - (earlier.empty() ? 0 : earlier.mapped());
    if (!result.has_outcome()) open_turns_.emplace(result.match(), result.turns());
  }
  if (quiet_) return;
  if (json_) return JsonLine().Add("index", matches_).AddFields(result).Print();
  std::string about = PlayersText(spec.players());
  if (result.has_score() && result.outcome().scores().empty())
    about += fmt::format("{}score {}", about.empty() ? "" : ", ", result.score());
  if (result.duplicate()) about += about.empty() ? "(stored before)" : " (stored before)";
  table_.Add({std::to_string(matches_), result.match(), std::to_string(result.turns()),
              PlacedOutcomeText(result.outcome(), seats), about});
}

void ImportReport::Refused(const absl::Status& failure) {
  ++matches_;
  ++refused_;
  if (json_) {
    JsonLine()
        .Add("index", matches_)
        .Add("error", MessageOf(failure))
        .Add("reason", v1::Reason_Name(ReasonOf(failure)))
        .Print();
  }
  Failed(Within(fmt::format("refused match {}", matches_), failure));
}

void ImportReport::Failed(const absl::Status& failure) {
  Flush();
  exit_ = std::max(exit_, Report(failure));
}

void ImportReport::Flush() {
  Write(table_.Take());
  FlushOutput();
}

void ImportReport::PrintSummary() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  std::string text = fmt::format("Stored {} ({}) in {:.1f} s", Count(stored_, "match", "matches"),
                                 Count(turns_, "turn"), elapsed.count());
  if (duplicates_ > 0) text += fmt::format("; {} already there", Count(duplicates_, "was", "were"));
  if (refused_ > 0) text += fmt::format("; {} refused", Count(refused_, "was", "were"));
  if (json_) {
    Remark("{}.", text);
  } else {
    Say("{}.", text);
  }
}

}  // namespace scoresheet::cli
