// What the access check adds to a player's append, with the token's signature remembered and not.

#include <benchmark/benchmark.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "scoresheet/v1/log_service.pb.h"
#include "services/access/table.h"
#include "services/access/token_cache.h"

namespace scoresheet {
namespace {

void CheckAppend(benchmark::State& state, size_t cache_bytes) {
  spdlog::set_level(spdlog::level::warn);
  std::string folder = std::filesystem::temp_directory_path() / "scoresheet-keys-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return state.SkipWithError("cannot make a folder");
  std::ofstream(folder + "/bench.secret") << std::string(64, 'k');
  KeyRing ring(folder);
  const bool loaded = ring.Reload().ok();
  std::filesystem::remove_all(folder);
  if (!loaded) return state.SkipWithError("cannot read the key");

  const Caller player{Role::kPlayer, "ann", "match-1", 0, 4'000'000'000'000};
  const std::string token =
      SignToken({.caller = player, .rate = UINT32_MAX}, *ring.keys()[0]).value();
  v1::AppendRequest request;
  request.set_match(player.match);
  request.add_events()->set_number(1);

  TokenCache tokens(ring, {}, cache_bytes);
  while (state.KeepRunning()) {
    const std::shared_ptr<VerifiedToken> verified = tokens.Find(token).value();
    if (!verified->CheckValid(0).ok() || !verified->limit.TryAcquire(1, RateLimit::Clock::now()) ||
        !FindAccessRule("Append")->Apply(verified->claims.caller, 0, request).ok()) {
      std::abort();
    }
  }
}
BENCHMARK_CAPTURE(CheckAppend, remembered, limits::kMiB);
BENCHMARK_CAPTURE(CheckAppend, first_sight, 0);

}  // namespace
}  // namespace scoresheet
