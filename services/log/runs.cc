#include "services/log/runs.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/core/document.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/log/import.h"
#include "services/matches/challenges/board.h"

namespace scoresheet {
namespace {

absl::Status NotInARun(std::string_view field, std::string_view why) {
  return Refuse(v1::REASON_NOT_ALLOWED, "{}: {}", field, why);
}

absl::Status CheckNoExtras(const v1::ImportedMatch& match) {
  constexpr std::string_view kOnlyPlay = "a run holds only its seat's own play";
  const v1::MatchSpec& spec = match.spec();
  if (!spec.match().empty()) return NotInARun("match", "the service gives a run its id");
  if (!spec.labels().empty() || !spec.public_labels().empty()) {
    return NotInARun("labels", "a run may have none");
  }
  if (match.has_result()) return NotInARun("result", kOnlyPlay);
  if (match.simulated()) return NotInARun("simulated", kOnlyPlay);
  if (match.has_parent()) return NotInARun("parent", "a fork is not a run");
  return match.voided() ? NotInARun("voided", kOnlyPlay) : absl::OkStatus();
}

absl::Status CheckOwnEvent(const v1::NewEvent& event) {
  if (event.has_timer()) return NotInARun("timer", "the server puts a run's timers in itself");
  if (event.has_propose() || event.has_approve() || event.has_reject() || event.has_lapse()) {
    return NotInARun("propose", "a run may not swap its profile");
  }
  if (event.sender() != v1::SENDER_UNSPECIFIED && event.sender() != v1::SENDER_SEAT) {
    return NotInARun("sender", "a run holds only its seat's own events, and none of the referee's");
  }
  const v1::Ending& end = event.end();
  if (event.has_end() && (end.reason() != v1::END_REASON_RESIGNED || !end.winners().empty() ||
                          !end.ranks().empty() || !end.scores().empty())) {
    return NotInARun("end", "a run may only resign, with no winners, ranks or scores");
  }
  return absl::OkStatus();
}

absl::Status CheckOwnPlay(const Upload& upload) {
  RETURN_IF_ERROR(CheckNoExtras(upload.match()));
  size_t index = 0;
  RETURN_IF_ERROR(upload.ForEachEvent(
      [&](const v1::NewEvent& event) { return AtEvent(index++, CheckOwnEvent(event)); }));
  return upload.ForEachReport([](const v1::ViewReport& report) {
    return report.referee() ? NotInARun("report", "a run holds none of the referee's")
                            : absl::OkStatus();
  });
}

absl::StatusOr<std::string> PlayerOfUpload(const Caller& caller, const v1::MatchSpec& stated) {
  if (stated.players_size() > 1) return NotInARun("players", "a run has one player");
  std::string named = stated.players().empty() ? "" : stated.players(0);
  if (caller.role != Role::kPlayer) {
    if (named.empty()) return Invalid("players: a run needs its player");
    return named;
  }
  if (named.empty() || named == caller.subject) return caller.subject;
  return Refuse(v1::REASON_NOT_ALLOWED, "players: the token is not for player {}", Quote(named));
}

absl::StatusOr<std::string> VersionOfUpload(const v1::Challenge& challenge,
                                            const std::string& stated) {
  const auto& versions = challenge.versions();
  if (stated.empty() && versions.size() == 1) return versions[0];
  if (std::ranges::count(versions, stated) > 0) return stated;
  return Refuse(v1::REASON_NOT_ALLOWED, "version: challenge {} takes {}, and the run states {}",
                Quote(challenge.challenge()), absl::StrJoin(versions, " or "),
                stated.empty() ? "none" : Quote(stated));
}

// They are compared once they are read, so that the same terms may be spelt in any way.
absl::Status CheckStatedTerms(const Ruleset& rules, v1::MatchSpec stated, const v1::MatchSpec& own,
                              const std::string& challenge) {
  const auto differs = [&](std::string_view field) {
    return Refuse(v1::REASON_NOT_ALLOWED, "{}: it is not that of challenge {}", field,
                  Quote(challenge));
  };
  if (stated.seats() > 1) return differs("seats");
  if (stated.reveal() && !own.reveal()) return differs("reveal");
  if (stated.solo()) return differs("solo");
  if (!stated.has_setup()) *stated.mutable_setup() = own.setup();
  if (!stated.has_profile()) *stated.mutable_profile() = own.profile();
  ASSIGN_OR_RETURN(const Terms fixed, ReadTerms(rules, own, {}));
  ASSIGN_OR_RETURN(const Terms played, ReadTerms(rules, stated, fixed.seed));
  if (played.seed != fixed.seed) return differs("seed");
  if (played.setup != fixed.setup) return differs("setup");
  if (played.profile != fixed.profile) return differs("profile");
  const bool cannot_swap = played.swaps == fixed.swaps || played.swaps == v1::SWAP_POLICY_NOBODY;
  return cannot_swap ? absl::OkStatus() : differs("swaps");
}

absl::Status RequireOpen(Draft& draft, const StoredChallenge& challenge) {
  const Row open = OpenChallengeRow(challenge.terms.challenge());
  ASSIGN_OR_RETURN(const auto still_open, draft.repository().store().Get(open.table, open.key));
  if (!still_open || draft.now_ms() >= challenge.closes_ms()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "challenge {} is closed",
                  Quote(challenge.terms.challenge()));
  }
  draft.Require(open);
  return absl::OkStatus();
}

// A device's times are only its word. This keeps it from claiming days of play within minutes.
absl::Status CheckDuration(const Draft& draft, const StoredChallenge& challenge) {
  const int64_t claimed_ms = draft.match()->fold.clock().now_ms();
  const int64_t open_ms = draft.now_ms() - challenge.opens_ms();
  if (claimed_ms <= open_ms + limits::kClockSkewMs) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED,
                "at: the run lasts {} s by its own times, but the challenge opened {} s ago",
                claimed_ms / 1000, open_ms / 1000);
}

absl::StatusOr<double> NumberInState(const Fold& fold, const std::string& path) {
  ASSIGN_OR_RETURN(const MessagePtr state, fold.game().View(Viewer::Auditor()));
  ASSIGN_OR_RETURN(nlohmann::json value, ParseJson(ToJson(*state)));
  for (const auto step : absl::StrSplit(path, absl::ByAnyChar(".[]"), absl::SkipEmpty())) {
    size_t index = 0;
    if (value.is_array() && absl::SimpleAtoi(step, &index) && index < value.size()) {
      value = nlohmann::json(value[index]);
    } else {
      value = value.is_object() ? value.value(std::string(step), nlohmann::json()) : nullptr;
    }
  }
  if (value.is_number()) return value.get<double>();
  // Protobuf's mapping writes a 64-bit integer as text.
  if (int64_t whole = 0; !IsDocument(*state) && value.is_string() &&
                         absl::SimpleAtoi(value.get<std::string>(), &whole)) {
    return static_cast<double>(whole);
  }
  return Invalid("score: the run's last state has no number at {}", Quote(path));
}

absl::StatusOr<std::optional<double>> ScoreOfRun(const Fold& fold, const v1::Challenge& challenge) {
  const auto& outcome = fold.outcome();
  if (!outcome) return std::nullopt;
  if (!challenge.score().empty()) return NumberInState(fold, challenge.score());
  return outcome->scores.empty() ? std::nullopt : std::optional(outcome->scores[0]);
}

}  // namespace

absl::StatusOr<UploadedRun> UploadedRun::Check(const MatchRepository& repository,
                                               const Caller& caller, const Upload& sent,
                                               int64_t now_ms) {
  ASSIGN_OR_RETURN(const std::string id, caller.ChallengeFor(sent.match().challenge()));
  ASSIGN_OR_RETURN(StoredChallenge challenge, StoredChallenge::Read(repository.store(), id));
  const v1::Challenge& terms = challenge.terms;
  // First, or the refusals below would confirm a guess at its seed.
  if (now_ms < challenge.opens_ms()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "challenge {} is not open until {}", Quote(id),
                  google::protobuf::util::TimeUtil::ToString(terms.opens_at()));
  }
  const v1::MatchSpec& stated = sent.match().spec();
  if (!caller.Covers(terms.game())) return NotInARun("game", "the token is not for it");
  if (!stated.game().empty() && stated.game() != terms.game()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "game: challenge {} is for {}", Quote(id), terms.game());
  }
  RETURN_IF_ERROR(CheckOwnPlay(sent));

  v1::MatchSpec spec = challenge.Spec();
  ASSIGN_OR_RETURN(*spec.add_players(), PlayerOfUpload(caller, stated));
  ASSIGN_OR_RETURN(*spec.mutable_version(), VersionOfUpload(terms, stated.version()));
  if (terms.any_seed() && stated.has_seed()) spec.set_seed(stated.seed());
  if (terms.any_seed() && stated.has_raw_seed()) spec.set_raw_seed(stated.raw_seed());
  ASSIGN_OR_RETURN(const Ruleset* rules, repository.registry().Find(spec.game(), spec.version()));
  RETURN_IF_ERROR(CheckStatedTerms(*rules, stated, spec, id));
  return UploadedRun{std::move(challenge), sent.ForChallenge(id, std::move(spec)), rules};
}

absl::Status DraftRun(Draft& draft, const UploadedRun& run, uint64_t order,
                      v1::ImportResult& result) {
  const v1::Challenge& challenge = run.challenge.terms;
  const bool is_new = draft.match() == nullptr;  // A retry is answered at any later time.
  if (!is_new && draft.match()->record.summary.voided()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the run is stored as match {}, which has been voided",
                  Quote(draft.id()));
  }
  if (is_new) RETURN_IF_ERROR(RequireOpen(draft, run.challenge));
  draft.SetChallenge(challenge.challenge());
  Bytes32 actions{};
  bool resigned = false;
  RETURN_IF_ERROR(DraftImport(draft, run.upload, Role::kPlayer, result, [&](const Event& event) {
    actions = Sha256({AsBytes(actions), Encode(event.kind, event.body)});
    resigned |= event.kind == EventKind::kEnd || event.kind == EventKind::kLeave;
  }));

  const Fold& fold = draft.match()->fold;
  ASSIGN_OR_RETURN(std::optional<double> score, ScoreOfRun(fold, challenge));
  RETURN_IF_ERROR(CheckExpectation(run.upload.match().expect(), fold, score));
  if (!fold.finished()) {
    return Illegal("the run does not end: after turn {} it must play on, or resign", fold.turn());
  }
  // A field may be at its best at the start, as hit points are, so to resign at once would win.
  if (resigned && !challenge.score().empty()) score.reset();
  if (score) result.set_score(*score);
  if (!is_new) return absl::OkStatus();

  RETURN_IF_ERROR(CheckDuration(draft, run.challenge));
  actions = Sha256({AsBytes(actions), AsBytes(fold.terms().seed)});
  return AddToBoard(draft.repository().store(), challenge,
                    {draft.id(), run.player(), score, order, actions}, draft.transaction());
}

uint64_t RunQueue::NextOrder(int64_t now_ms) {
  const MutexLock lock(mutex_);
  last_order_ = std::max(last_order_ + 1, static_cast<uint64_t>(now_ms) << kUploadOrderBits);
  return last_order_;
}

void RunQueue::Submit(const std::string& player, Recorder::Job job) {
  job.done = [this, player, done = std::move(job.done), executor = job.executor,
              requester = job.requester](const absl::Status& status) {
    done(status);
    executor->Post(requester, [this, player] { StartNext(player); });
  };
  MutexLock lock(mutex_);
  const auto [runs, idle] = waiting_.try_emplace(player);
  runs->second.push_back(std::move(job));
  lock.Unlock();
  if (idle) StartNext(player);
}

void RunQueue::StartNext(const std::string& player) {
  MutexLock lock(mutex_);
  std::deque<Recorder::Job>& runs = waiting_.at(player);
  if (runs.empty()) {
    waiting_.erase(player);
    return;
  }
  Recorder::Job job = std::move(runs.front());
  runs.pop_front();
  lock.Unlock();
  const Requester requester = job.requester;
  const RequesterScope scope(requester);
  recorder_.Submit(std::move(job));
}

}  // namespace scoresheet
