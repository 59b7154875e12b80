#include "tests/services/server/crashes/simulation.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <random>

#include "engine/games/builtin.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/server/crashes/clients.h"
#include "tests/services/server/crashes/drive_env.h"
#include "tests/services/server/crashes/retention.h"

namespace scoresheet::test {
namespace {

// An outage is no broken promise while the drive is at fault.
absl::Status Excused(const absl::Status& status) {
  return absl::IsUnavailable(status) ? absl::OkStatus() : status;
}

class World {
 public:
  World(uint64_t seed, Drive::Skip skip)
      : random_(seed),
        drive_(random_(), skip),
        clients_(random_(), ordeal_),
        retention_(random_(), drive_, ordeal_) {}

  absl::StatusOr<Ordeal> Run(uint64_t crashes) {
    while (ordeal_.crashes < crashes) {
      const absl::Status status = Live();
      const absl::Status closed = Close();
      RETURN_IF_ERROR(status);
      RETURN_IF_ERROR(closed);
      ordeal_.crashes += drive_.dead() ? 1 : 0;
      drive_.Reboot(/*power_cut=*/!OneIn(4));
      now_ms_ += static_cast<int64_t>(random_() % 60'000) - 10'000;  // Clocks also go back.
    }
    RETURN_IF_ERROR(CheckLast());
    ordeal_.drive = drive_.counts();
    return ordeal_;
  }

  uint64_t crashes() const { return ordeal_.crashes; }

 private:
  bool OneIn(uint64_t odds) { return random_() % odds == 0; }

  // One run of the server. It may die as it opens, in play, in maintenance or as it closes.
  absl::Status Live() {
    constexpr uint64_t kChangesToOpen = 40;
    if (OneIn(4)) drive_.DieAfter(random_() % kChangesToOpen);
    const absl::Status opened = Open();
    if (drive_.dead()) {
      ++ordeal_.crashes_while_opening;
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Within("the store does not reopen", opened));
    if (const absl::Status audit = Audit(); !audit.ok()) {
      return drive_.dead() && !absl::IsDataLoss(audit) ? absl::OkStatus() : audit;
    }

    if (OneIn(16)) return Compact();
    if (OneIn(8)) return Prune();
    if (OneIn(7)) return Erase();
    if (OneIn(4)) {
      RETURN_IF_ERROR(FailSyncs());
    } else if (OneIn(3)) {
      RETURN_IF_ERROR(FillDrive());
    }
    drive_.DieAfter(random_() % 12);
    return Play(1 + random_() % 4);
  }

  absl::Status Audit() {
    RETURN_IF_ERROR(clients_.Audit(*api_));
    return retention_.Audit(*api_);
  }

  absl::Status Compact() {
    drive_.DieAfter(random_() % 80);
    return Within("in a compaction", PlayDuring([this] { return store_->Compact(); }));
  }

  absl::Status Prune() {
    if (OneIn(2)) drive_.DieAfter(random_() % 40);
    return Within("in a prune", PlayDuring([this] { return retention_.Prune(*api_, now_ms_); }));
  }

  absl::Status Erase() {
    if (OneIn(2)) drive_.DieAfter(random_() % 200);
    return Within("in an erasure", PlayDuring([this] { return retention_.Erase(*api_); }));
  }

  // The job must succeed unless the machine dies. If it does succeed, the machine dies then.
  absl::Status PlayDuring(const std::function<absl::Status()>& job) {
    auto running = std::async(std::launch::async, job);
    RETURN_IF_ERROR(Play(2));
    absl::Status status = running.get();
    if (drive_.dead()) return Excused(status);
    drive_.DieAfter(0);
    return status;
  }

  absl::Status FailSyncs() {
    drive_.FailSyncs(OneIn(2) ? 100 : 20);
    RETURN_IF_ERROR(Play(1 + random_() % 3));
    return OneIn(2) ? Resume() : absl::OkStatus();
  }

  absl::Status FillDrive() {
    drive_.LeaveRoom(random_() % 1500);
    RETURN_IF_ERROR(Play(2));
    const absl::Status audit = clients_.Audit(*api_);
    if (!drive_.dead()) RETURN_IF_ERROR(Within("reading on a full disk", audit));
    return OneIn(2) ? Resume() : absl::OkStatus();
  }

  // A round may fail on an error that the drive gave earlier, to work in the background.
  absl::Status Resume() {
    drive_.Mend();
    absl::Status status;
    for (int round = 0; round < 3; ++round) {
      status = clients_.PlayRound(*api_);
      if (drive_.dead()) return Excused(status);
      if (!absl::IsUnavailable(status)) return status;
    }
    return Within("writes do not resume", status);
  }

  absl::Status Play(uint64_t rounds) {
    for (; rounds > 0 && !drive_.dead(); --rounds) {
      now_ms_ += static_cast<int64_t>(random_() % 2'000);
      RETURN_IF_ERROR(Excused(clients_.PlayRound(*api_)));
    }
    return absl::OkStatus();
  }

  absl::Status CheckLast() {
    RETURN_IF_ERROR(Within("the store does not reopen", Open()));
    RETURN_IF_ERROR(Audit());
    RETURN_IF_ERROR(clients_.CatchUp(*api_));
    if (!std::ranges::equal(clients_.pruned_matches(), retention_.PrunedMatches())) {
      return Damaged("the feed does not report each pruned match once");
    }
    v1::VerifyResponse verdict;
    for (const auto& step : Pages(*api_, FromJson<v1::VerifyRequest>(R"({"all":true})")).Drain()) {
      verdict.MergeFrom(step);
    }
    if (verdict.failures().empty()) return absl::OkStatus();
    return Damaged("verify fails: {}", verdict.failures(0).reason());
  }

  absl::Status Open() {
    static const Registry kGames = BuiltinGames();
    // Small, so that crashes also come as the journal's records retire.
    const RocksOptions options{.env = env_.get(), .journal_bytes = random_() % 2'000};
    ASSIGN_OR_RETURN(store_, OpenRocksStore(dir_.path(), options));
    const size_t cached_matches = OneIn(4) ? 1 : 100;
    // The summariser's own thread runs only on an idle core, and each stop would wait for one.
    ASSIGN_OR_RETURN(api_, Api::Open(*store_, kGames,
                                     {.now_ms = [this] { return now_ms_.load(); },
                                      .cached_matches = cached_matches,
                                      .signing_key = KeyFile::Choose("", dir_.path()),
                                      .shared = false}));
    return absl::OkStatus();
  }

  absl::Status Close() {
    const absl::Status status = api_ != nullptr ? clients_.HangUp(*api_) : absl::OkStatus();
    api_.reset();
    store_.reset();
    return Excused(status);
  }

  std::mt19937_64 random_;
  std::atomic<int64_t> now_ms_ = 1'800'000'000'000;
  Ordeal ordeal_;
  ScratchDir dir_;  // For the lock, FORMAT and the key, which do not go through RocksDB.
  Drive drive_;
  std::unique_ptr<rocksdb::Env> env_ = EnvOn(drive_);
  Clients clients_;
  Retention retention_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Api> api_;
};

}  // namespace

void Ordeal::Add(const Ordeal& other) {
  crashes += other.crashes;
  crashes_while_opening += other.crashes_while_opening;
  acknowledged += other.acknowledged;
  stored_unanswered += other.stored_unanswered;
  followed += other.followed;
  pruned += other.pruned;
  erased += other.erased;
  crashes_while_pruning += other.crashes_while_pruning;
  crashes_while_erasing += other.crashes_while_erasing;
  drive.failed_syncs += other.drive.failed_syncs;
  drive.writes_without_room += other.drive.writes_without_room;
  drive.torn_logs += other.drive.torn_logs;
}

absl::StatusOr<Ordeal> Simulate(uint64_t seed, uint64_t crashes, Drive::Skip skip) {
  World world(seed, skip);
  absl::StatusOr<Ordeal> ordeal = world.Run(crashes);
  if (ordeal.ok()) return ordeal;
  return Within(fmt::format("seed {}, after {} crashes", seed, world.crashes()), ordeal.status());
}

}  // namespace scoresheet::test
