#include "services/determinism/desync.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>
#include <vector>

#include "engine/core/json.h"
#include "engine/core/status.h"
#include "engine/script/script.h"
#include "services/base/canonical_json.h"
#include "services/base/json_diff.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/matches/write/reports.h"

namespace scoresheet {
namespace {

// A long match must not occupy a thread. The unit of work is one event folded.
constexpr size_t kDesyncWorkPerCall = 400'000;
constexpr size_t kWorkPerReport = 20;

using Reports = std::vector<v1::ViewReport>;

std::string HashOf(const v1::ViewReport& report) {
  return report.hash().empty() ? ViewHash(report.view()) : report.hash();
}

// Lists in `desync` the fields in which two views differ.
absl::Status CompareViews(const Ruleset& rules, std::string_view reported,
                          std::string_view expected, v1::Desync& desync) {
  // With these limits, the differences of every seat fit one reply.
  constexpr int kMaxFields = 50;
  constexpr size_t kMaxTextBytes = 256;
  const absl::StatusOr<nlohmann::json> one = ParseJson(reported);
  const absl::StatusOr<nlohmann::json> other = ParseJson(expected);
  if (!one.ok() || !other.ok()) return Damaged("a view of turn {} is not JSON", desync.turn());
  desync.set_views_compared(true);
  ForEachDifference(*one, *other, "_", [&](const auto& path, const auto* got, const auto* want) {
    const nlohmann::json null;
    if (AlikeToScript(rules, got != nullptr ? *got : null, want != nullptr ? *want : null)) return;
    desync.set_differing_fields(desync.differing_fields() + 1);
    if (desync.fields_size() == kMaxFields) return;
    v1::FieldDifference& field = *desync.add_fields();
    field.set_path(Truncate(path, kMaxTextBytes));
    if (got != nullptr) field.set_reported(Truncate(CanonicalJson(*got), kMaxTextBytes));
    if (want != nullptr) field.set_expected(Truncate(CanonicalJson(*want), kMaxTextBytes));
  });
  return absl::OkStatus();
}

// `view` is canonical JSON, with this hash.
bool Agrees(const Ruleset& rules, const v1::ViewReport& report, std::string_view view,
            std::string_view hash) {
  if (report.view().empty() || report.view() == view) return HashOf(report) == hash;
  const absl::StatusOr<nlohmann::json> reported = ParseJson(report.view());
  const absl::StatusOr<nlohmann::json> expected = ParseJson(view);
  return reported.ok() && expected.ok() && AlikeToScript(rules, *reported, *expected) &&
         (HashOf(report) == hash || HashOf(report) == ViewHash(report.view()));
}

// Reports of one turn that agree with each other.
struct ReportGroup {
  std::string hash;
  std::string_view view;  // Any member's. Empty if none sent one.
  std::vector<Seat> seats;
  bool has_referee = false;
};

// The referee's group first, then by size, then by lowest seat.
std::vector<ReportGroup> GroupByHash(const Reports& reports) {
  std::vector<ReportGroup> groups;
  for (const v1::ViewReport& report : reports) {
    const std::string hash = HashOf(report);
    auto group = std::ranges::find(groups, hash, &ReportGroup::hash);
    if (group == groups.end()) group = groups.insert(group, {.hash = hash});
    if (!report.view().empty()) group->view = report.view();
    group->has_referee = group->has_referee || report.referee();
    if (!report.referee()) group->seats.push_back(report.seat());
  }
  std::ranges::sort(groups, {}, [](const ReportGroup& group) {
    return std::tuple(!group.has_referee, -std::ssize(group.seats), group.seats);
  });
  return groups;
}

class DesyncSearch {
 public:
  DesyncSearch(const MatchRepository& repository, const MatchRecord& match, Viewer viewer,
               const Ruleset& rules)
      : repository_(repository), match_(match), viewer_(viewer), rules_(rules) {
    found_.set_log_only(rules.info().log_only);
    found_.set_turns(match.turns);
  }

  absl::StatusOr<v1::FindDesyncResponse> Run(uint32_t from_turn) {
    ReportReader reader(repository_.store(), match_.id, from_turn);
    while (found_.desyncs().empty()) {
      ASSIGN_OR_RETURN(const Reports reports, NextTurn(reader));
      if (reports.empty()) break;
      if (work_ >= kDesyncWorkPerCall) {
        found_.set_next_turn(reports.front().turn());
        break;
      }
      work_ += kWorkPerReport * reports.size();
      RETURN_IF_ERROR(Compare(reports));
    }
    return std::move(found_);
  }

 private:
  // The next turn's reports that the viewer may read. None at the end.
  absl::StatusOr<Reports> NextTurn(ReportReader& reader) const {
    Reports reports;
    while (true) {
      ASSIGN_OR_RETURN(const v1::ViewReport* next, reader.Peek());
      const uint32_t last_turn = reports.empty() ? match_.turns : reports.front().turn();
      if (next == nullptr || next->turn() > last_turn) return reports;
      v1::ViewReport report = reader.Take();
      if (viewer_.Knows(ReporterOf(report))) reports.push_back(std::move(report));
    }
  }

  absl::Status PlayTo(uint32_t turn) {
    if (!playback_ || turn - playback_->fold().turn() > kTurnsPerSnapshot) {
      ASSIGN_OR_RETURN(playback_, Playback::AtTurn(repository_, match_, turn));
      work_ += kTurnsPerSnapshot;
    }
    for (; playback_->fold().turn() < turn; ++work_) {
      RETURN_IF_ERROR(playback_->Advance(match_.events).status());
    }
    return absl::OkStatus();
  }

  absl::Status Compare(const Reports& reports) {
    if (found_.log_only() && reports.size() == 1) {
      found_.set_uncompared(found_.uncompared() + 1);
      return absl::OkStatus();
    }
    const uint32_t turn = reports.front().turn();
    found_.set_last_compared_turn(turn);
    if (turn > 0) found_.set_turns_compared(found_.turns_compared() + 1);
    return found_.log_only() ? CompareWithEachOther(reports) : CompareWithRules(reports);
  }

  absl::Status CompareWithRules(const Reports& reports) {
    RETURN_IF_ERROR(PlayTo(reports.front().turn()));
    for (const v1::ViewReport& report : reports) {
      if (report.seat() >= match_.header.seats()) return Damaged("a stored report has no seat");
      ASSIGN_OR_RETURN(const MessagePtr view, playback_->fold().game().View(ViewerOf(report)));
      ASSIGN_OR_RETURN(const nlohmann::json json, ParseJson(ToJson(*view)));
      const std::string text = CanonicalJson(json);
      const ReportGroup rules{.hash = ViewHash(text), .view = text};
      const bool right = Agrees(rules_, report, text, rules.hash);
      RETURN_IF_ERROR(RecordComparison(report, right ? nullptr : &rules, v1::BASIS_RULES));
    }
    return absl::OkStatus();
  }

  absl::Status CompareWithEachOther(const Reports& reports) {
    const std::vector<ReportGroup> groups = GroupByHash(reports);
    const ReportGroup& first = groups.front();
    v1::Basis basis = v1::BASIS_UNDECIDED;
    if (2 * first.seats.size() > reports.size()) basis = v1::BASIS_MAJORITY;
    if (first.has_referee) basis = v1::BASIS_REFEREE;
    // With no majority, the largest group is in doubt like the rest.
    const ReportGroup* against_first = basis == v1::BASIS_UNDECIDED ? &groups[1] : nullptr;
    for (const v1::ViewReport& report : reports) {
      RETURN_IF_ERROR(
          RecordComparison(report, HashOf(report) == first.hash ? against_first : &first, basis));
    }
    return absl::OkStatus();
  }

  // `against` is what the report differs from, or null if it is right.
  absl::Status RecordComparison(const v1::ViewReport& report, const ReportGroup* against,
                                v1::Basis basis) {
    found_.set_compared(found_.compared() + 1);
    std::optional<uint32_t>& last_agreed = last_agreed_turns_[ReporterOf(report)];
    if (against == nullptr) {
      last_agreed = report.turn();
      return absl::OkStatus();
    }
    v1::Desync& desync = *found_.add_desyncs();
    desync.set_match(match_.id);
    desync.set_turn(report.turn());
    desync.set_seat(report.seat());
    desync.set_referee(report.referee());
    desync.set_basis(basis);
    if (basis != v1::BASIS_REFEREE) {
      desync.mutable_other_seats()->Add(against->seats.begin(), against->seats.end());
    }
    if (last_agreed) desync.set_last_agreed_turn(*last_agreed);
    desync.set_reported_hash(HashOf(report));
    desync.set_expected_hash(against->hash);
    if (report.view().empty() || against->view.empty()) return absl::OkStatus();
    return CompareViews(rules_, report.view(), against->view, desync);
  }

  const MatchRepository& repository_;
  const MatchRecord& match_;
  const Viewer viewer_;
  const Ruleset& rules_;
  std::optional<Playback> playback_;
  std::map<uint32_t, std::optional<uint32_t>> last_agreed_turns_;  // By reporter.
  size_t work_ = 0;
  v1::FindDesyncResponse found_;
};

}  // namespace

absl::StatusOr<v1::FindDesyncResponse> FindDesync(const MatchRepository& repository,
                                                  const v1::FindDesyncRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(match));
  const bool log_only = terms.ruleset->info().log_only;
  if (!viewer.is_auditor() && (log_only || !viewer.seat())) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "only an auditor may compare other seats' reports: match {} is not revealed",
                  Quote(match.id));
  }
  if (request.from_turn() > match.turns) {
    return Refuse(v1::REASON_PAST_THE_END, "from_turn: the match has reached only turn {}",
                  match.turns);
  }
  return DesyncSearch(repository, match, viewer, *terms.ruleset).Run(request.from_turn());
}

}  // namespace scoresheet
