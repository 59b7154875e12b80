// Puts one kind of load on one database, and prints what it measured as JSON. `tools/run bench`
// runs it; see docs/reference/performance.md.

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <optional>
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
ABSL_FLAG(std::string, games, "", "a file, whose games the matches play; or else an endless one");
ABSL_FLAG(uint32_t, open, UINT32_MAX, "matches in play at once, for each client");
ABSL_FLAG(uint32_t, width, 1, "matches in one call");
ABSL_FLAG(uint32_t, batch, 1, "events for each match in one call");
ABSL_FLAG(uint32_t, from, 0, "events that each match has; with none, it is created");
ABSL_FLAG(uint32_t, to, 200'000, "events of the endless game");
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

std::vector<Game> LoadGames() {
  if (GetFlag(FLAGS_games).empty()) return {EndlessGame(GetFlag(FLAGS_to))};
  return Require(ReadGames(GetFlag(FLAGS_games)));
}

Match NthMatch(const std::vector<Game>& games, uint32_t number) {
  return {MatchId(number), &games[number % games.size()], GetFlag(FLAGS_from)};
}

// Cycles through its open matches, a call at a time, until all are over or the time runs out.
void CallInTurn(Sink& sink, std::span<const Match> waiting, const Stopwatch& watch, Pace pace,
                Sample& sample) {
  const size_t width = GetFlag(FLAGS_width);
  const uint32_t batch = GetFlag(FLAGS_batch);
  for (std::vector<Match> open; watch.running(); std::erase_if(open, std::mem_fn(&Match::over))) {
    for (; open.size() < GetFlag(FLAGS_open) && !waiting.empty(); waiting = waiting.subspan(1)) {
      open.push_back(waiting.front());
    }
    if (open.empty()) return;
    for (size_t at = 0; at < open.size() && watch.running(); at += width) {
      const auto call = std::span(open).subspan(at, std::min(width, open.size() - at));
      const Clock::time_point sent = pace.AwaitNext();
      Require(sink.Write(call, batch));
      uint64_t events = 0;
      for (Match& match : call) {
        events += match.After(batch) - match.events;
        match.events = match.After(batch);
      }
      sample.Add(sent, events);
    }
  }
}

void RunCalls(const std::vector<Game>& games) {
  const uint32_t clients = GetFlag(FLAGS_clients);
  std::vector<Sample> samples(clients);
  Stopwatch watch;
  std::barrier ready(clients, [&]() noexcept { watch.Start(); });
  std::vector<std::jthread> threads(clients);
  for (uint32_t client = 0; client < clients; ++client) {
    threads[client] = std::jthread([&, client] {
      const auto sink = Require(OpenSink(GetFlag(FLAGS_target), GetFlag(FLAGS_token)));
      std::vector<Match> matches;
      for (uint32_t number = client; number < GetFlag(FLAGS_matches); number += clients) {
        const Match& match = matches.emplace_back(NthMatch(games, number));
        if (match.events == 0) Require(sink->Create(match));
      }
      ready.arrive_and_wait();
      CallInTurn(*sink, matches, watch, Pace(client), samples[client]);
    });
  }
  threads.clear();
  watch.Print(samples);
}

// Each answer sends its match's next move, or the first of a match that has waited.
void RunLive(const std::vector<Game>& games) {
  struct Player {
    Match match;
    std::optional<MatchWriter> line;
    Clock::time_point sent;
  };
  Writer writer{Client(GetFlag(FLAGS_target))};
  std::vector<Player> players(GetFlag(FLAGS_matches));
  std::atomic<uint32_t> next = 0;
  const auto create = [&] {
    for (uint32_t number = next++; number < players.size(); number = next++) {
      const Match match = NthMatch(games, number);
      players[number] = {match, Require(writer.Create(match.Spec()))};
    }
  };
  constexpr size_t kCreators = 32;
  for (std::vector<std::jthread> threads; threads.size() < kCreators;) threads.emplace_back(create);

  Sample sample;
  const Stopwatch watch;
  std::function<void(Player&)> send = [&](Player& player) {
    v1::NewEvent event = player.match.game->events[player.match.events++];
    event.clear_number();
    player.sent = Clock::now();
    Require(player.line->Send(std::move(event), [&](const absl::StatusOr<v1::Receipt>& receipt) {
      Require(receipt.status());
      sample.Add(player.sent, 1);
      if (!watch.running()) return;
      // After a mate, the file's result is not needed.
      if (!player.match.over() && !receipt->finished()) return send(player);
      if (const uint32_t number = next++; number < players.size()) send(players[number]);
    }));
  };
  next = std::min<uint32_t>(GetFlag(FLAGS_open), players.size());
  for (Player& player : std::span(players).first(next)) send(player);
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
      absl::OnDeadlockCycle::kIgnore);  // As docs/reference/cpp-client.md advises.
  const std::string work = absl::GetFlag(FLAGS_work);
  if (work == "reads") {
    load::RunReads();
  } else if (work == "deck") {
    load::RunDeck();
  } else if (work == "live") {
    load::RunLive(load::LoadGames());
  } else if (work == "calls") {
    load::RunCalls(load::LoadGames());
  } else {
    load::RunNeighbour(work);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
