// Puts one kind of load on one database, and prints what it measured as JSON. `tools/run bench`
// runs it; see docs/reference/performance.md.

#include <algorithm>
#include <barrier>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <random>
#include <thread>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/synchronization/mutex.h"
#include "engine/core/status.h"
#include "tools/bench/load/neighbours.h"
#include "tools/bench/load/readers.h"
#include "tools/bench/load/sinks.h"
#include "tools/client/writer.h"

ABSL_FLAG(std::string, work, "calls",
          "calls; live, through a Writer; reads, of random turns; deck, a script with readers; "
          "or a bad neighbour's");
ABSL_FLAG(std::string, target, "", "redis://HOST:PORT, postgres://... or HOST:PORT");
ABSL_FLAG(std::string, token, "", "for a server with keys");
ABSL_FLAG(std::string, prefix, "m", "of the matches' ids");
ABSL_FLAG(uint32_t, clients, 1, "threads, which share out the matches");
ABSL_FLAG(uint32_t, matches, 1, "in all");
ABSL_FLAG(uint32_t, width, 1, "matches in one call");
ABSL_FLAG(uint32_t, batch, 1, "events for each match in one call");
ABSL_FLAG(uint32_t, from, 0, "events that each match has; with none, it is created");
ABSL_FLAG(uint32_t, to, 200'000, "events at which a match is left");
ABSL_FLAG(uint32_t, followers, 0, "of each match of deck");
ABSL_FLAG(bool, read_state, false, "after each move of deck");
ABSL_FLAG(double, rate, 0, "calls a second, in all; 0 is as many as are answered");
ABSL_FLAG(double, seconds, 3600, "after which the rest is left");

namespace scoresheet::load {
namespace {

using absl::GetFlag;
using Clock = std::chrono::steady_clock;

void Require(const absl::Status& status) {
  if (status.ok()) return;
  fmt::print(stderr, "bench-load: {}\n", MessageOf(status));
  std::_Exit(2);
}

template <typename T>
T Require(absl::StatusOr<T> result) {
  Require(result.status());
  return *std::move(result);
}

// What one thread has seen.
struct Sample {
  void Add(Clock::time_point sent, uint64_t count) {
    latencies_ms.push_back(std::chrono::duration<float, std::milli>(Clock::now() - sent).count());
    events += count;
  }

  std::vector<float> latencies_ms;
  uint64_t events = 0;
};

class Stopwatch {
 public:
  void Start() { start_ = Clock::now(); }
  bool running() const { return Seconds() < limit_; }

  void Print(std::span<const Sample> samples) const {
    const double seconds = Seconds();
    Sample all;
    for (const Sample& sample : samples) {
      all.events += sample.events;
      std::ranges::copy(sample.latencies_ms, std::back_inserter(all.latencies_ms));
    }
    std::ranges::sort(all.latencies_ms);
    const auto percentile = [&](size_t n) {
      return all.latencies_ms.at(all.latencies_ms.size() * n / 100);
    };
    fmt::print(R"({{"events":{},"seconds":{},"per_second":{},"p50_ms":{},"p99_ms":{}}})"
               "\n",
               all.events, seconds, static_cast<double>(all.events) / seconds, percentile(50),
               percentile(99));
  }

 private:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  const double limit_ = GetFlag(FLAGS_seconds);
  Clock::time_point start_ = Clock::now();
};

std::string MatchId(uint32_t number) { return fmt::format("{}{}", GetFlag(FLAGS_prefix), number); }

// When each of one client's calls is due. A late call's latency counts from then.
class Pace {
 public:
  explicit Pace(uint32_t client) : due_(Clock::now() + gap_ * client) {}

  Clock::time_point AwaitNext() {
    if (gap_ == Clock::duration::zero()) return Clock::now();
    std::this_thread::sleep_until(due_);
    return std::exchange(due_, due_ + gap_ * GetFlag(FLAGS_clients));
  }

 private:
  const Clock::duration gap_{
      GetFlag(FLAGS_rate) == 0 ? 0
                               : static_cast<Clock::rep>(Clock::period::den / GetFlag(FLAGS_rate))};
  Clock::time_point due_;
};

// Cycles through its matches, a call at a time, until they or the time run out.
void CallInTurn(Sink& sink, std::vector<Match>& matches, const Stopwatch& watch, Pace pace,
                Sample& sample) {
  const size_t width = GetFlag(FLAGS_width);
  const uint32_t batch = GetFlag(FLAGS_batch);
  const uint32_t to = GetFlag(FLAGS_to);
  for (size_t at = 0; watch.running() && matches[at].events + batch <= to;) {
    const auto call = std::span(matches).subspan(at, std::min(width, matches.size() - at));
    const Clock::time_point sent = pace.AwaitNext();
    Require(sink.Write(call, batch));
    sample.Add(sent, call.size() * batch);
    for (Match& match : call) match.events += batch;
    at = (at + call.size()) % matches.size();
  }
}

void RunCalls(const Moves& moves) {
  const uint32_t clients = GetFlag(FLAGS_clients);
  std::vector<Sample> samples(clients);
  Stopwatch watch;
  std::barrier ready(clients, [&]() noexcept { watch.Start(); });
  std::vector<std::jthread> threads(clients);
  for (uint32_t client = 0; client < clients; ++client) {
    threads[client] = std::jthread([&, client] {
      const std::unique_ptr<Sink> sink =
          Require(OpenSink(GetFlag(FLAGS_target), GetFlag(FLAGS_token), moves));
      std::vector<Match> matches;
      for (uint32_t number = client; number < GetFlag(FLAGS_matches); number += clients) {
        const Match& match = matches.emplace_back(Match{MatchId(number), GetFlag(FLAGS_from)});
        if (match.events == 0) Require(sink->Create(match));
      }
      ready.arrive_and_wait();
      CallInTurn(*sink, matches, watch, Pace(client), samples[client]);
    });
  }
  threads.clear();
  watch.Print(samples);
}

// Each answer sends its match's next move.
void RunLive(const Moves& moves) {
  struct Player {
    MatchWriter line;
    size_t turn = 0;
    Clock::time_point sent;
  };
  Writer writer{Client(GetFlag(FLAGS_target))};
  std::vector<Player> players;
  for (uint32_t number = 0; number < GetFlag(FLAGS_matches); ++number) {
    v1::MatchSpec spec;
    spec.set_game("chess");
    spec.set_match(MatchId(number));
    for (const char* seat : {"white-", "black-"}) spec.add_players(seat + spec.match());
    players.push_back({Require(writer.Create(spec))});
  }

  Sample sample;
  const Stopwatch watch;
  std::function<void(Player&)> send = [&](Player& player) {
    v1::NewEvent event = *moves.events[player.turn++];
    event.clear_number();
    player.sent = Clock::now();
    Require(player.line.Send(std::move(event), [&](const absl::StatusOr<v1::Receipt>& receipt) {
      Require(receipt.status());
      sample.Add(player.sent, 1);
      if (watch.running() && player.turn < moves.events.size()) send(player);
    }));
  };
  for (Player& player : players) send(player);
  writer.Flush();
  watch.Print({&sample, 1});
}

void RunReads() {
  Client client(GetFlag(FLAGS_target));
  std::mt19937 random(std::random_device{}());
  Sample sample;
  const Stopwatch watch;
  while (watch.running()) {
    v1::GetStateRequest request;
    request.set_match(MatchId(random() % GetFlag(FLAGS_matches)));
    request.mutable_viewer()->mutable_auditor();
    request.set_turn(random() % (GetFlag(FLAGS_to) + 1));
    request.set_form(v1::PAYLOAD_FORM_PROTO);
    const Clock::time_point sent = Clock::now();
    Require(client.Call(request).status());
    sample.Add(sent, 1);
  }
  watch.Print({&sample, 1});
}

void RunDeck() {
  const Client client(GetFlag(FLAGS_target));
  const Readers readers{GetFlag(FLAGS_followers), GetFlag(FLAGS_read_state)};
  Sample sample;
  const Stopwatch watch;
  for (uint32_t number = 0; watch.running(); ++number) {
    const Clock::time_point began = Clock::now();
    Require(PlayWithReaders(readers, client, MatchId(number), GetFlag(FLAGS_to)));
    sample.Add(began, GetFlag(FLAGS_to));
  }
  watch.Print({&sample, 1});
}

void RunNeighbour(const std::string& kind) {
  Client client = Require(Client::Open(GetFlag(FLAGS_target), {.token = GetFlag(FLAGS_token)}));
  const auto match_id = [](uint32_t number) { return MatchId(number % GetFlag(FLAGS_matches)); };
  const uint64_t answers =
      Require(BeBadNeighbour(kind, std::move(client), GetFlag(FLAGS_seconds), match_id));
  fmt::print("{{\"events\":{}}}\n", answers);
}

}  // namespace
}  // namespace scoresheet::load

int main(int argc, char** argv) try {
  namespace load = scoresheet::load;
  absl::ParseCommandLine(argc, argv);
  absl::SetMutexDeadlockDetectionMode(
      absl::OnDeadlockCycle::kIgnore);  // As docs/reference/client.md advises.
  const std::string work = absl::GetFlag(FLAGS_work);
  if (work == "reads") {
    load::RunReads();
  } else if (work == "deck") {
    load::RunDeck();
  } else if (work == "live") {
    load::RunLive(load::Moves(absl::GetFlag(FLAGS_to)));
  } else if (work == "calls") {
    load::RunCalls(load::Moves(absl::GetFlag(FLAGS_to)));
  } else {
    load::RunNeighbour(work);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
