#include <fmt/format.h>

#include "absl/strings/str_join.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

std::string ChallengeStateText(const v1::Challenge& challenge) {
  if (challenge.state() == v1::CHALLENGE_STATE_SCHEDULED) return "scheduled";
  return challenge.state() == v1::CHALLENGE_STATE_OPEN ? "open" : "closed";
}

std::string ClosesText(const v1::Challenge& challenge) {
  return challenge.has_closes_at() ? TimeText(challenge.closes_at()) : "when told to";
}

void PrintChallenge(const v1::Challenge& challenge) {
  Say("Challenge {} of {} is {}.", challenge.challenge(), challenge.game(),
      ChallengeStateText(challenge));
  Say("  version  {}", absl::StrJoin(challenge.versions(), " or "));
  Say("  opens    {}", TimeText(challenge.opens_at()));
  Say("  closes   {}", ClosesText(challenge));
  Say("  tries    {}", challenge.tries() == 0 ? "no limit" : std::to_string(challenge.tries()));
  Say("  score    {}, {} first", challenge.score().empty() ? "the rules' own" : challenge.score(),
      challenge.lowest() ? "lowest" : "highest");
  const std::string no_seed = challenge.any_seed() ? "each run's own" : "(withheld)";
  Say("  seed     {}", challenge.has_seed() ? challenge.seed() : no_seed);
  if (challenge.setup().has_json()) Say("  setup    {}", JsonLine::Object(challenge.setup()));
  if (challenge.profile().has_json()) Say("  profile  {}", JsonLine::Object(challenge.profile()));
}

class ChallengeCreateCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("ID", *terms_.mutable_challenge(), "The challenge's id");
    arguments.Text("--game G", *terms_.mutable_game(), "A game that allows one seat");
    arguments.Require("--game");
    arguments.Texts("--version V", versions_, "By default, the newest; may be repeated");
    arguments.Text("--seed S", seed_, "Every run's seed; by default the service draws one");
    arguments.Switch("--any-seed", any_seed_, "Let each run bring its own");
    arguments.Exclude("--seed", "--any-seed");
    arguments.Path("--setup FILE", setup_path_, "JSON: the starting position");
    arguments.Path("--profile FILE", profile_path_, "JSON: what differs from the default profile");
    arguments.Time("--opens TIME", opens_ms_, "By default, now");
    arguments.Time("--closes TIME", closes_ms_, "By default, at `challenge close`");
    arguments.Number("--tries N", tries_, 1, "Runs for each player; by default no limit");
    arguments.Text("--score PATH", *terms_.mutable_score(),
                   "Rank by this number in the last state, not by the rules' score");
    arguments.Switch("--lowest", lowest_, "The lowest score is the best");
    arguments.Switch("--reveal", reveal_, "Show the runs' secrets to everyone once it has closed");
  }

  absl::StatusOr<Exit> Run() override {
    using google::protobuf::util::TimeUtil;
    terms_.mutable_versions()->Add(versions_.begin(), versions_.end());
    if (!seed_.empty()) terms_.set_seed(seed_);
    terms_.set_any_seed(any_seed_);
    if (!setup_path_.empty()) {
      ASSIGN_OR_RETURN(*terms_.mutable_setup(), ReadPayloadFile(setup_path_));
    }
    if (!profile_path_.empty()) {
      ASSIGN_OR_RETURN(*terms_.mutable_profile(), ReadPayloadFile(profile_path_));
    }
    if (opens_ms_) *terms_.mutable_opens_at() = TimeUtil::MillisecondsToTimestamp(*opens_ms_);
    if (closes_ms_) *terms_.mutable_closes_at() = TimeUtil::MillisecondsToTimestamp(*closes_ms_);
    terms_.set_tries(tries_.value_or(0));
    terms_.set_lowest(lowest_);
    terms_.set_reveal(reveal_);
    v1::CreateChallengeRequest request;
    *request.mutable_challenge() = terms_;

    RETURN_IF_ERROR(Connect(StoreUse::kCreate));
    ASSIGN_OR_RETURN(const auto created, client().Call(request));
    if (json()) {
      JsonLine().AddFields(created.challenge()).Add("duplicate", created.duplicate()).Print();
    } else {
      PrintChallenge(created.challenge());
    }
    return Exit::kOk;
  }

 private:
  v1::Challenge terms_;
  std::vector<std::string> versions_;
  std::string seed_;
  std::string setup_path_;
  std::string profile_path_;
  std::optional<int64_t> opens_ms_;
  std::optional<int64_t> closes_ms_;
  std::optional<uint32_t> tries_;
  bool any_seed_ = false;
  bool lowest_ = false;
  bool reveal_ = false;
};

class ChallengeShowCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("ID", *request_.mutable_challenge(), "The challenge's id");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto shown, client().Call(request_));
    if (json()) {
      JsonLine().AddFields(shown.challenge()).AddFields(shown, {"challenge"}).Print();
      return Exit::kOk;
    }
    PrintChallenge(shown.challenge());
    if (shown.has_tries_left()) Say("You have {} left.", Count(shown.tries_left(), "try", "tries"));
    return Exit::kOk;
  }

 private:
  v1::GetChallengeRequest request_;
};

class ChallengeListCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("--game G", *request_.mutable_game(), "Only those of this game");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    TextTable table{"CHALLENGE", "GAME", "STATE", "OPENS", "CLOSES"};
    uint64_t challenges = 0;
    RETURN_IF_ERROR(client().List(request_, [&](const v1::ListChallengesResponse& page) {
      for (const v1::Challenge& one : page.challenges()) {
        PrintRow(one, table,
                 {one.challenge(), one.game(), ChallengeStateText(one), TimeText(one.opens_at()),
                  ClosesText(one)});
      }
      challenges += page.challenges_size();
      Write(table.Take());
      return CheckOutput();
    }));
    if (!json()) Say("{}.", Count(challenges, "challenge"));
    return Exit::kOk;
  }

 private:
  v1::ListChallengesRequest request_;
};

class ChallengeCloseCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("ID", *request_.mutable_challenge(), "The challenge's id");
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    ASSIGN_OR_RETURN(const auto closed, client().Call(request_));
    PrintResult(JsonLine().AddFields(closed.challenge()), "Challenge {} closed at {}.",
                request_.challenge(), ClosesText(closed.challenge()));
    return Exit::kOk;
  }

 private:
  v1::CloseChallengeRequest request_;
};

class LeaderboardCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("ID", *request_.mutable_challenge(), "The challenge's id");
    arguments.Number("--limit N", limit_, 1,
                     "How many places; by default all, or 10 with --around");
    arguments.Text("--around P", around_, "The places around this player, not the top");
  }

  absl::StatusOr<Exit> Run() override {
    constexpr uint32_t kPagePlaces = 1000;
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    if (!around_.empty()) request_.set_around(around_);
    TextTable table{">RANK", "PLAYER", ">SCORE", "MATCH", "NOTE"};
    v1::GetLeaderboardResponse page;
    for (uint32_t left = limit_.value_or(around_.empty() ? UINT32_MAX : 10); left > 0;) {
      request_.set_limit(std::min(left, kPagePlaces));
      ASSIGN_OR_RETURN(page, client().Call(request_));
      if (page.places().empty()) break;
      for (const v1::Place& place : page.places()) {
        PrintRow(place, table,
                 {std::to_string(place.rank()), place.player(), fmt::to_string(place.score()),
                  place.match(), place.has_same_as() ? "same actions as " + place.same_as() : ""});
      }
      Write(table.Take());
      RETURN_IF_ERROR(CheckOutput());
      left -= page.places_size();
      request_.set_offset(page.places().rbegin()->rank());
    }
    if (request_.has_around()) Remark("{} has no place on the board.", Quote(around_));
    if (!json()) Say("{} on the board.", Count(page.players(), "player"));
    return Exit::kOk;
  }

 private:
  v1::GetLeaderboardRequest request_;
  std::optional<uint32_t> limit_;
  std::string around_;
};

}  // namespace

void AddChallenges(CommandLine& commands) {
  commands.AddGroup("challenge", "Fix the terms of runs that are played offline", "challenge list");
  commands.Add("challenge create", "Store a challenge, or add versions to one",
               "challenge create daily-0301 --game runes --score gold --tries 1",
               std::make_unique<ChallengeCreateCommand>());
  commands.Add("challenge show", "Print a challenge's terms", "challenge show daily-0301",
               std::make_unique<ChallengeShowCommand>());
  commands.Add("challenge list", "List the challenges", "challenge list --game runes",
               std::make_unique<ChallengeListCommand>());
  commands.Add("challenge close", "Take no more runs, and let players see each other's",
               "challenge close daily-0301", std::make_unique<ChallengeCloseCommand>());
  commands.Add("leaderboard", "Rank the players of a challenge by their best runs",
               "leaderboard daily-0301 --limit 10 --around ann",
               std::make_unique<LeaderboardCommand>());
}

}  // namespace scoresheet::cli
