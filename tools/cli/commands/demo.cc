// A tour of the service, against a real server. Each claim that it prints is checked first.

#include <algorithm>
#include <cerrno>
#include <map>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "tools/bots/simulation.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/failure.h"
#include "tools/cli/files.h"
#include "tools/cli/program.h"
#include "tools/cli/service.h"
#include "tools/cli/stop_signals.h"
#include "tools/client/importer.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

constexpr size_t kDemoIndent = 3;
constexpr uint32_t kBotMatches = 25;
constexpr char kFreePort[] = "127.0.0.1:0";

constexpr char kOpera[] = "opera-1858";
constexpr char kOperaMoves[] =
    "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 "
    "O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#";
constexpr uint32_t kQueenSacrifice = 30;  // Its place in the list, from 0.

constexpr char kDuel[] = "ada-and-the-ogre";
constexpr char kDuelSetup[] =
    R"({"party":[{"id":"ada","max_hp":1000,"atk":100}],"relics":{"safeguard_prism":1},)"
    R"("battles":[{"foes":[{"id":"ogre","max_hp":5000,"atk":250}]}]})";
constexpr uint32_t kDuelTurns = 5;  // The Prism fires on the last of them.

absl::Status Claim(bool holds, std::string_view claim) {
  return holds ? absl::OkStatus() : CouldNotRun(fmt::format("expected that {}", claim));
}

// The action with this index, from 0, in a match whose seats take turns.
v1::AppendRequest DemoAction(const char* match, uint32_t seats, uint32_t index,
                             std::string_view json) {
  v1::AppendRequest request;
  request.set_match(match);
  v1::NewEvent& event = *request.add_events();
  event.set_seat(index % seats);
  event.set_number(index / seats + 1);
  *event.mutable_action() = JsonPayload(json);
  return request;
}

v1::AppendRequest OperaMove(uint32_t index, std::string_view move) {
  return DemoAction(kOpera, 2, index, fmt::format(R"({{"move":"{}"}})", move));
}

std::string ReceiptText(const v1::Receipt& receipt) {
  return fmt::format("event {}, chain {}...", receipt.events(),
                     absl::BytesToHexString(receipt.chain_hash().substr(0, 8)));
}

class DemoCommand final : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Switch("--console", console_, "Then serves the console on its matches, until Ctrl-C");
  }

  absl::StatusOr<Exit> Run() override {
    const auto stop = console_ ? std::make_optional<StopSignals>() : std::nullopt;
    RETURN_IF_ERROR(folder_.Create());
    RETURN_IF_ERROR(Restart());
    Say("Scoresheet is serving gRPC on {}, with a store in a scratch folder.",
        service_->server().address());

    using Step = absl::Status (DemoCommand::*)();
    const std::pair<const char*, Step> steps[] = {
        {"Log a match live: Morphy's Opera game, Paris 1858", &DemoCommand::LogOpera},
        {"Retry safely, even across a restart", &DemoCommand::Retry},
        {"Replay from any turn", &DemoCommand::ReplayOpera},
        {"Let bots play every game", &DemoCommand::LogBots},
        {"Ask what a relic did", &DemoCommand::ShowDuel},
        {"Ask what the relics do across all the runs", &DemoCommand::SumRelics},
        {"Verify everything", &DemoCommand::Verify},
    };
    for (int number = 0; const auto& [title, step] : steps) {
      Write(fmt::format("\n{}. {}\n\n", ++number, title));
      if (const absl::Status status = (this->*step)(); !status.ok()) {
        return CouldNotRun(fmt::format("step {} failed: {}", number, MessageOf(status)));
      }
      FlushOutput();
    }
    Write("\nThe scratch store is deleted on exit. To make one of your own:\n\n");
    Tell("{} simulate relics --matches 100 --data store", program_invocation_name);
    Tell("{} effects --source safeguard_prism --data store", program_invocation_name);
    if (stop) {
      Write(fmt::format("\nThe console is at {}/ until you press Ctrl-C.\n",
                        service_->http()->url()));
      FlushOutput();
      stop->Wait();
    } else {
      Write("\nTo open the console on these matches, run this and follow its last line:\n\n");
      Tell("{} demo --console", program_invocation_name);
    }
    return Exit::kOk;
  }

 private:
  template <typename... Args>
  static void Tell(fmt::format_string<Args...> format, Args&&... args) {
    Write(Indented(fmt::format(format, std::forward<Args>(args)...), kDemoIndent));
  }

  absl::Status Restart() {
    client_.reset();
    service_.reset();
    Service::Options options{.data = folder_.path(), .create = true, .listen = kFreePort};
    if (console_) options.http.listen = kFreePort;
    ASSIGN_OR_RETURN(service_, Service::Start(options));
    client_.emplace(service_->server().address());
    return absl::OkStatus();
  }

  absl::Status LogOpera() {
    v1::CreateMatchRequest create;
    v1::MatchSpec& spec = *create.mutable_spec();
    spec.set_match(kOpera);
    spec.set_game("chess");
    spec.add_players("Morphy");
    spec.add_players("Brunswick and Isouard");
    RETURN_IF_ERROR(client_->Call(create).status());

    const auto illegal = client_->Call(OperaMove(0, "Qh5"));
    RETURN_IF_ERROR(
        Claim(ReasonOf(illegal.status()) == v1::REASON_ILLEGAL_EVENT, "Qh5 is refused"));
    const std::vector<std::string> moves = absl::StrSplit(kOperaMoves, ' ');
    for (const std::string& move : moves) {
      ASSIGN_OR_RETURN(const auto logged, client_->Call(OperaMove(receipts_.size(), move)));
      receipts_.push_back(logged.receipt());
    }
    RETURN_IF_ERROR(Claim(receipts_.back().finished(), "the last move ends the game"));
    Tell("{} moves, one Append each: checked by the rules, and on disk before the reply.",
         moves.size());
    Tell("A try at 1. Qh5 was refused: {}.", MessageOf(illegal.status()));
    return absl::OkStatus();
  }

  absl::Status Retry() {
    RETURN_IF_ERROR(Restart());
    ASSIGN_OR_RETURN(const auto again, client_->Call(OperaMove(kQueenSacrifice, "Qb8+")));
    const v1::Receipt& first = receipts_[kQueenSacrifice];
    RETURN_IF_ERROR(Claim(again.duplicate() && again.receipt().chain_hash() == first.chain_hash(),
                          "a retry gets the first receipt"));
    const auto other = client_->Call(OperaMove(kQueenSacrifice, "Qxe6+"));
    RETURN_IF_ERROR(Claim(ReasonOf(other.status()) == v1::REASON_NUMBER_CONFLICT,
                          "another move under the same number is refused"));
    Tell("16. Qb8+   first sent          {}", ReceiptText(first));
    Tell("16. Qb8+   after a restart     {} (stored once)", ReceiptText(again.receipt()));
    Tell("16. Qxe6+  a change of mind    refused as {}", v1::Reason_Name(ReasonOf(other.status())));
    return absl::OkStatus();
  }

  absl::Status ReplayOpera() {
    v1::StreamMatchRequest request;
    request.set_match(kOpera);
    request.set_after(kQueenSacrifice);
    request.set_drawings(true);
    Transcript transcript(kDemoIndent);
    RETURN_IF_ERROR(client_->Stream(request, [&](v1::StreamMatchResponse&& page) {
      for (v1::Event& event : *page.mutable_events()) {
        if (event.turn() < receipts_.size()) event.clear_drawing();
      }
      transcript.Print(page);
      return absl::OkStatus();
    }));
    transcript.PrintEnding();
    return absl::OkStatus();
  }

  absl::Status LogBots() {
    TextTable table{"GAME", ">MATCHES", ">TURNS", "MOST OFTEN"};
    for (const auto& ruleset : Games().all()) {
      if (ruleset->info().log_only) continue;
      std::vector<v1::ImportResult> results;
      Importer importer(*client_);
      RETURN_IF_ERROR(Simulate(
          *ruleset, {.seed = "demo", .matches = kBotMatches}, [&](v1::ImportedMatch match) {
            return importer.Add(std::make_shared<v1::ImportedMatch>(std::move(match)),
                                [&](const v1::ImportResult& result) { results.push_back(result); });
          }));
      RETURN_IF_ERROR(importer.Finish());

      uint64_t turns = 0;
      std::map<std::string, int> outcomes;
      for (const v1::ImportResult& result : results) {
        if (result.has_error()) return FromError(result.error());
        turns += result.turns();
        ++outcomes[OutcomeText(result.outcome(), ruleset->info().min_seats)];
      }
      const auto& [outcome, times] = *std::max_element(
          outcomes.begin(), outcomes.end(), [](auto& a, auto& b) { return a.second < b.second; });
      table.Add({ruleset->info().name, Grouped(results.size()), Grouped(turns),
                 fmt::format("{}, {}", outcome, Count(times, "time"))});
    }
    Tell("{}", table.Take());
    return absl::OkStatus();
  }

  absl::Status ShowDuel() {
    v1::CreateMatchRequest create;
    create.mutable_spec()->set_match(kDuel);
    create.mutable_spec()->set_game("relics");
    *create.mutable_spec()->mutable_setup() = JsonPayload(kDuelSetup);
    RETURN_IF_ERROR(client_->Call(create).status());
    for (uint32_t i = 0; i < kDuelTurns; ++i) {
      const char* action = i == 0 ? R"({"start_battle":{}})" : R"({"step":{}})";
      RETURN_IF_ERROR(client_->Call(DemoAction(kDuel, 1, i, action)).status());
    }

    v1::ListEventsRequest request;
    request.set_match(kDuel);
    request.mutable_viewer()->mutable_auditor();
    request.set_after(2);
    ASSIGN_OR_RETURN(const auto page, client_->Call(request));
    Tell(
        "Ada holds a Safeguard Prism. Only her {} actions are stored; the rules tell the rest.\n\n",
        kDuelTurns);
    bool fired = false;
    for (const v1::Event& event : page.events()) {
      Transcript(kDemoIndent).Print(event);
      for (const v1::Effect& effect : event.effects()) fired |= effect.kind() == "relic_effect";
    }
    return Claim(fired, "the Prism fires");
  }

  absl::Status SumRelics() {
    struct Sum {
      std::set<std::string> matches;
      uint64_t triggers = 0;
      int64_t value = 0;
    };
    std::map<std::string, Sum> sums;
    v1::ListEffectsRequest request;
    request.mutable_filter()->set_kind("relic_effect");
    request.mutable_filter()->mutable_matches()->set_game("relics");
    RETURN_IF_ERROR(client_->List(request, [&](const v1::ListEffectsResponse& page) {
      for (const v1::MatchEffect& found : page.effects()) {
        Sum& sum = sums[found.effect().source()];
        sum.matches.insert(found.match());
        ++sum.triggers;
        sum.value += found.effect().value();
      }
      return absl::OkStatus();
    }));
    TextTable table{"RELIC", ">RUNS", ">TRIGGERS", ">TOTAL VALUE"};
    for (const auto& [relic, sum] : sums) {
      table.Add({relic, Grouped(sum.matches.size()), Grouped(sum.triggers), Grouped(sum.value)});
    }
    Tell("{}", table.Take());
    return Claim(sums.contains("safeguard_prism"), "the telemetry holds the Prism");
  }

  absl::Status Verify() {
    v1::VerifyRequest request;
    request.set_all(true);
    v1::VerifyResponse totals;
    RETURN_IF_ERROR(client_->Stream(request, [&](const v1::VerifyResponse& step) {
      totals = step;
      return absl::OkStatus();
    }));
    RETURN_IF_ERROR(Claim(totals.passed(), "every match verifies"));
    Tell(
        "{} and {} were played again from their seeds.\n"
        "Every state has the digest that was recorded at play time.",
        Count(totals.matches(), "match", "matches"), Count(totals.events(), "event"));
    return absl::OkStatus();
  }

  bool console_ = false;
  ScratchFolder folder_;
  std::unique_ptr<Service> service_;
  std::optional<Client> client_;
  std::vector<v1::Receipt> receipts_;  // Of the Opera game's moves.
};

}  // namespace

void AddDemo(CommandLine& commands) {
  commands.Add("demo", "Take a short tour, on a server and a store of its own", "demo",
               std::make_unique<DemoCommand>());
}

}  // namespace scoresheet::cli
