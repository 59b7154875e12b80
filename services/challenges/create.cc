#include "services/challenges/create.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "engine/core/document.h"
#include "engine/core/fold.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/base/secrets.h"
#include "services/matches/challenges/challenge.h"
#include "services/matches/present.h"
#include "services/matches/retired.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

constexpr size_t kChallengeIdBytes = 64;

absl::Status CheckTime(std::string_view name, const google::protobuf::Timestamp& time) {
  if (time.seconds() >= 0 && time.nanos() >= 0 && time.nanos() <= 999'999'999 &&
      time.seconds() <= google::protobuf::util::TimeUtil::kTimestampMaxSeconds) {
    return absl::OkStatus();
  }
  return Invalid("{}: the time is out of range", name);
}

absl::Status CheckFields(const v1::Challenge& terms) {
  const std::string& id = terms.challenge();
  if (id.empty()) return Invalid("challenge: an id is required");
  RETURN_IF_ERROR(CheckLimit("a challenge's id", id.size(), kChallengeIdBytes, "bytes"));
  if (!CheckMatchId(id).ok()) {
    return Invalid("challenge: {} may hold only letters, digits and -_.:@", Quote(id));
  }
  if (terms.game().empty()) return Invalid("game: a name is required");
  if (terms.any_seed() && terms.has_seed()) return Invalid("give seed or any_seed, not both");
  RETURN_IF_ERROR(CheckLimit("a seed", terms.seed().size(), limits::kNameBytes, "bytes"));
  RETURN_IF_ERROR(CheckLimit("a score's path", terms.score().size(), limits::kNameBytes, "bytes"));
  RETURN_IF_ERROR(CheckTime("opens_at", terms.opens_at()));
  return CheckTime("closes_at", terms.closes_at());
}

bool IsIndex(const std::string& step) { return std::ranges::all_of(step, absl::ascii_isdigit); }

// The names and indexes in "party[0].hp".
absl::StatusOr<std::vector<std::string>> StepsOfPath(const std::string& path) {
  std::vector<std::string> steps = absl::StrSplit(path, absl::ByAnyChar(".[]"), absl::SkipEmpty());
  std::string spelt;
  for (const std::string& step : steps) {
    if (!spelt.empty() && IsIndex(step) && path.starts_with(spelt + '[')) {
      spelt += fmt::format("[{}]", step);
    } else {
      spelt += fmt::format("{}{}", spelt.empty() ? "" : ".", step);
    }
  }
  if (spelt == path) return steps;
  return Invalid("score: {} is not a path such as gold or party[0].hp", Quote(path));
}

absl::Status CheckLeadsToNumber(const std::vector<std::string>& steps,
                                const google::protobuf::Descriptor* type, const std::string& game) {
  using Field = google::protobuf::FieldDescriptor;
  const Field* field = nullptr;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    field = type == nullptr ? nullptr : type->FindFieldByName(*step);
    if (field == nullptr)
      return Invalid("score: a state of {} has no field {}", game, Quote(*step));
    if (field->is_repeated() && (++step == steps.end() || !(field->is_map() || IsIndex(*step)))) {
      return Invalid("score: {} holds many values, so say which", Quote(field->name()));
    }
    if (field->is_map()) field = field->message_type()->map_value();
    type = field->message_type();
    // Protobuf's own types have other shapes in JSON.
    if (type != nullptr && type->file()->package() == "google.protobuf") return absl::OkStatus();
  }
  const Field::CppType kind = field->cpp_type();
  if (type != nullptr || kind == Field::CPPTYPE_STRING || kind == Field::CPPTYPE_BOOL ||
      kind == Field::CPPTYPE_ENUM) {
    return Invalid("score: {} in a state of {} is not a number", Quote(steps.back()), game);
  }
  return absl::OkStatus();
}

// Terms cannot be corrected later. A script's state may gain the field at any turn, but a message's
// fields are known.
absl::Status CheckScore(const std::string& path, const Fold& fold) {
  const RulesetInfo& info = fold.ruleset().info();
  if (path.empty()) {
    if (info.api_version >= 2) return absl::OkStatus();
    return Invalid("score: {} gives no scores, so name the number in its last state to rank by",
                   info.name);
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> steps, StepsOfPath(path));
  ASSIGN_OR_RETURN(const MessagePtr state, fold.game().View(Viewer::Auditor()));
  if (IsDocument(*state)) return absl::OkStatus();
  return CheckLeadsToNumber(steps, state->GetDescriptor(), info.name);
}

// Adds the version, once a run has been seen to start under it. An empty one is the newest.
absl::Status AddVersion(const MatchRepository& repository, std::string_view version,
                        StoredChallenge& challenge) {
  v1::Challenge& terms = challenge.terms;
  if (version == kNewestVersion) version = "";
  ASSIGN_OR_RETURN(const Ruleset* rules, repository.registry().Find(terms.game(), version));
  const RulesetInfo& info = rules->info();
  if (std::ranges::count(terms.versions(), info.version) > 0) return absl::OkStatus();
  if (info.log_only) return Invalid("game: {} is log-only, so no run could be checked", info.name);
  RETURN_IF_ERROR(CheckNotRetired(repository.store(), info.name, info.version));
  ASSIGN_OR_RETURN(Terms run, ReadTerms(*rules, challenge.Spec(), {}));
  ASSIGN_OR_RETURN(const Fold fold, Fold::Start(std::move(run)));
  RETURN_IF_ERROR(CheckScore(terms.score(), fold));
  terms.add_versions(info.version);
  return CheckLimit("a challenge", terms.versions_size(), limits::kListItems, "versions");
}

// What `asked` leaves to the server is taken as the server chose it the first time.
absl::Status CheckSameTerms(v1::Challenge asked, const v1::Challenge& stored, bool closed) {
  *asked.mutable_versions() = stored.versions();
  if (!asked.has_seed() && stored.has_seed()) asked.set_seed(stored.seed());
  if (!asked.has_opens_at()) *asked.mutable_opens_at() = stored.opens_at();
  if (closed) *asked.mutable_closes_at() = stored.closes_at();
  if (CanonicalBytes(asked) == CanonicalBytes(stored)) return absl::OkStatus();
  return Refuse(v1::REASON_MATCH_CONFLICT, "challenge {} already exists with other terms",
                Quote(stored.challenge()));
}

absl::StatusOr<StoredChallenge> NewChallenge(const v1::Challenge& asked, int64_t now_ms) {
  StoredChallenge challenge{asked, ChallengeRow(asked.challenge())};
  v1::Challenge& terms = challenge.terms;
  terms.clear_versions();
  if (!terms.has_opens_at()) *terms.mutable_opens_at() = ToTimestamp(now_ms);
  if (!terms.has_seed() && !terms.any_seed()) {
    terms.set_seed(absl::BytesToHexString(SecureRandomBytes(16)));
  }
  if (challenge.closes_ms() <= now_ms) return Invalid("closes_at: that time has passed");
  if (challenge.closes_ms() <= challenge.opens_ms()) {
    return Invalid("closes_at: it must come after opens_at");
  }
  return challenge;
}

}  // namespace

absl::StatusOr<v1::CreateChallengeResponse> StoreChallenge(const MatchRepository& repository,
                                                           const v1::Challenge& terms,
                                                           int64_t now_ms) {
  RETURN_IF_ERROR(CheckFields(terms));
  v1::Challenge asked = terms;
  asked.clear_state();
  return RetryOnConflict([&]() -> absl::StatusOr<v1::CreateChallengeResponse> {
    auto found = StoredChallenge::Read(repository.store(), asked.challenge());
    const bool is_new = absl::IsNotFound(found.status());
    ASSIGN_OR_RETURN(StoredChallenge challenge,
                     is_new ? NewChallenge(asked, now_ms) : std::move(found));
    const v1::ChallengeState state = challenge.StateAt(now_ms);
    const bool closed = state == v1::CHALLENGE_STATE_CLOSED;
    if (!is_new) RETURN_IF_ERROR(CheckSameTerms(asked, challenge.terms, closed));

    const int versions = challenge.terms.versions_size();
    if (is_new && asked.versions().empty()) RETURN_IF_ERROR(AddVersion(repository, "", challenge));
    for (const std::string& version : asked.versions()) {
      RETURN_IF_ERROR(AddVersion(repository, version, challenge));
    }
    v1::CreateChallengeResponse response;
    response.set_duplicate(challenge.terms.versions_size() == versions);
    if (!response.duplicate()) {
      Transaction transaction = challenge.DraftOpen();
      if (!is_new) {
        // Another server, whose clock is ahead, may have closed it.
        const Row& open = transaction.conditions.emplace_back(OpenChallengeRow(asked.challenge()));
        ASSIGN_OR_RETURN(const auto still_open, repository.store().Get(open.table, open.key));
        if (closed || !still_open) {
          return Refuse(v1::REASON_NOT_ALLOWED, "challenge {} is closed", Quote(asked.challenge()));
        }
      }
      RETURN_IF_ERROR(repository.store().CommitAndWait(std::move(transaction)));
    }
    *response.mutable_challenge() = std::move(challenge.terms);
    response.mutable_challenge()->set_state(state);
    return response;
  });
}

}  // namespace scoresheet
