#include <fmt/format.h>

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/stats_options.h"
#include "tools/cli/commands/totals.h"
#include "tools/cli/table_output.h"

namespace scoresheet::cli {
namespace {

Record FactRecord(const v1::Fact& fact) {
  return {{"match", fact.match()},
          {"turn", fact.turn()},
          {"seat", CellIf(fact.has_seat(), fact.seat())},
          {"won", CellIf(fact.has_won(), fact.won())},
          {"stage", CellIf(fact.has_stage(), fact.stage())},
          {"value", CellIf(fact.has_value(), Cell::Number(ExactValue(fact)))},
          {"metric_value",
           CellIf(fact.has_metric_value(), Cell::Real(fmt::to_string(fact.metric_value())))}};
}

std::string FactText(const v1::Fact& fact, const std::string& metric) {
  if (fact.has_value()) return "value " + ExactValue(fact);
  if (!fact.has_seat()) return "";
  const std::string result = fact.has_metric_value()
                                 ? fmt::format("has {} {}", metric, fact.metric_value())
                             : fact.won() ? "won"
                                          : "did not win";
  return fmt::format("{}seat {} {}",
                     fact.has_stage() ? fmt::format("stage {}, ", fact.stage()) : "", fact.seat(),
                     result);
}

absl::StatusOr<double> ReadFraction(std::string_view option, const std::string& text) {
  if (double value = 0; absl::SimpleAtod(text, &value) && std::isfinite(value)) return value;
  return CouldNotRun(fmt::format("{}: expected a number, found {}", option, Quote(text)));
}

class FactsCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    std::vector<std::string> figures;
    for (int figure = v1::Figure_MIN + 1; figure <= v1::Figure_MAX; ++figure) {
      figures.push_back(absl::AsciiStrToLower(v1::Figure_Name(figure).substr(kPrefix.size())));
    }
    arguments.Choice("FIGURE", figure_, figures, "What to list");
    scope_.Declare(arguments);
    arguments.Text("--partner S", partner_, "The other source, for together, alone and neither");
    arguments.Switch("--won", won_, "Only seats that won");
    arguments.Switch("--not-won", not_won_, "Only seats that did not");
    arguments.Exclude("--won", "--not-won");
    arguments.Number("--stage N", stage_, 0, "Only offers at this stage");
    arguments.Text("--min-value V", min_value_, "Only triggers with at least this value");
    arguments.Text("--max-value V", max_value_, "Only triggers with at most this value");
    arguments.Number("--limit N", limit_, 1, "Stop after this many");
    output_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(output_.Open(json()));
    ASSIGN_OR_RETURN(v1::ListFactsRequest request, Request());
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    Exit exit = Exit::kOk;
    do {
      ASSIGN_OR_RETURN(const v1::ListFactsResponse page, client().Call(request));
      RETURN_IF_ERROR(Print(page));
      ReportMissed(page.missed_matches(), exit);
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty() && limit_ != facts_);
    if (facts_ == 0 && !request.scope().where().empty()) RETURN_IF_ERROR(CheckFields());
    if (!json() && !output_.wanted()) {
      Say("{}{}.", limit_ == facts_ ? "The first " : "", Count(facts_, "fact"));
    }
    RETURN_IF_ERROR(output_.Commit());
    return exit;
  }

 private:
  static constexpr std::string_view kPrefix = "FIGURE_";

  absl::StatusOr<v1::ListFactsRequest> Request() const {
    v1::ListFactsRequest request;
    RETURN_IF_ERROR(scope_.Fill(request));
    v1::Figure figure = v1::FIGURE_UNSPECIFIED;
    v1::Figure_Parse(std::string(kPrefix) + absl::AsciiStrToUpper(figure_), &figure);
    request.set_figure(figure);
    request.set_partner(partner_);
    if (won_ || not_won_) request.set_won(won_);
    if (stage_) request.set_stage(*stage_);
    if (int64_t whole = 0; absl::SimpleAtoi(min_value_, &whole)) {
      request.set_min_value(whole);
    } else if (!min_value_.empty()) {
      ASSIGN_OR_RETURN(const double least, ReadFraction("--min-value", min_value_));
      request.set_min_fractional_value(least);
    }
    if (int64_t whole = 0; absl::SimpleAtoi(max_value_, &whole)) {
      request.set_max_value(whole);
    } else if (!max_value_.empty()) {
      ASSIGN_OR_RETURN(const double most, ReadFraction("--max-value", max_value_));
      request.set_max_fractional_value(most);
    }
    return request;
  }

  // A page cannot know that no match has a field, which is then mistyped. The figures do.
  absl::Status CheckFields() {
    v1::QueryStatsRequest figures;
    RETURN_IF_ERROR(scope_.Fill(figures));
    figures.set_merge(true);
    return client().Stream(figures, [](const v1::QueryStatsResponse&) { return absl::OkStatus(); });
  }

  absl::Status Print(const v1::ListFactsResponse& page) {
    if (output_.wanted()) output_.Start(FactRecord({}));
    for (const v1::Fact& fact : page.facts()) {
      if (limit_ == facts_) break;
      ++facts_;
      if (output_.wanted()) {
        output_.Add(FactRecord(fact));
      } else {
        PrintRow(fact, table_,
                 {fact.match(), std::to_string(fact.turn()), FactText(fact, scope_.metric())});
      }
    }
    Write(table_.Take());
    ShowProgress(Count(facts_, "fact"));
    return CheckOutput();
  }

  std::string figure_;
  ScopeOptions scope_;
  std::string partner_;
  bool won_ = false;
  bool not_won_ = false;
  std::optional<uint32_t> stage_;
  std::string min_value_;
  std::string max_value_;
  std::optional<uint32_t> limit_;
  TableOutput output_;

  TextTable table_{"MATCH", ">TURN", "FACT"};
  uint64_t facts_ = 0;
};

}  // namespace

void AddFacts(CommandLine& commands) {
  commands.Add("facts", "List the matches and turns behind a figure of `stats`",
               "facts picked --game relics --source safeguard_prism --stage 1 --not-won",
               std::make_unique<FactsCommand>());
}

}  // namespace scoresheet::cli
