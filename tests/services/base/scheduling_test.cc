#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <latch>
#include <numeric>
#include <sstream>
#include <thread>

#include "engine/core/limits.h"
#include "scoresheet/v1/log_service.pb.h"
#include "services/base/admission.h"
#include "services/base/cores.h"
#include "services/base/executor.h"
#include "services/base/periodic_task.h"
#include "tests/support/testing.h"

namespace scoresheet {
namespace {

TEST(Executor, OneTenantsBacklogLeavesThreadsForAnother) {
  std::latch release(1);
  std::atomic<int> begun = 0;
  std::promise<int> begun_before_the_other;
  Executor executor(4);
  for (int i = 0; i < 100; ++i) {
    executor.Post({1}, [&] {
      ++begun;
      release.wait();
    });
  }
  executor.Post({2}, [&] { begun_before_the_other.set_value(begun); });
  EXPECT_LE(begun_before_the_other.get_future().get(), 2);
  release.count_down();
}

TEST(PeriodicTask, ALoopAtAnyDepthLearnsThatTheTaskIsStopping) {
  std::latch running(1);
  absl::Status seen;
  {
    const PeriodicTask task("wait", {.run_first = false}, [&](const std::stop_token& stop) {
      running.count_down();
      while (!stop.stop_requested()) std::this_thread::yield();
      seen = CheckCancelled();
      return seen;
    });
    running.wait();
  }
  EXPECT_TRUE(absl::IsCancelled(seen));
}

TEST(PeriodicTask, FailuresThatComeAndGoDoNotFloodTheLog) {
  std::ostringstream log;
  const auto usual = spdlog::default_logger();
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_mt>(log)));
  spdlog::set_pattern("%v");
  {
    std::latch done(1);
    const auto work = [&done, runs = 0](const std::stop_token&) mutable {
      if (++runs == 30) done.count_down();
      if (runs % 3 == 0) return absl::OkStatus();
      return absl::UnavailableError(runs % 3 == 1 ? "no read" : "no write");
    };
    const PeriodicTask task("work", {.pause = std::chrono::milliseconds(1)}, work);
    done.wait();
  }
  spdlog::set_default_logger(usual);
  EXPECT_EQ(log.str(),
            "cannot work: no read\ncannot work: no write\ncan work again\n"
            "cannot work: no read\ncannot work: no write\n");
}

TEST(Executor, TenantsTakeTurns) {
  std::string order;
  {
    std::latch release(1);
    Executor executor(1);
    executor.Post({}, [&] { release.wait(); });
    for (const char tenant : std::string("aaabbc")) {
      executor.Post({static_cast<size_t>(tenant)}, [&order, tenant] { order += tenant; });
    }
    release.count_down();
    std::promise<void> released;
    executor.Post({}, [&] { released.set_value(); });
    released.get_future().wait();
  }
  EXPECT_EQ(order, "abcaba");
}

TEST(Strand, RunsTasksInOrderAcrossExecutors) {
  std::vector<int> order;
  std::latch done(1000);
  Executor even(4);
  Executor odd(4);
  {
    Strand strand;
    for (int i = 0; i < 1000; ++i) {
      strand.Post(i % 2 == 0 ? even : odd, {}, [&, i] {
        order.push_back(i);
        done.count_down();
      });
    }
  }
  done.wait();
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
}

TEST(ParallelFor, EveryThreadSeesThatTheRequesterHasGone) {
  const std::stop_source gone;
  gone.request_stop();
  const Requester requester{1, gone.get_token()};
  const RequesterScope scope(requester);
  std::latch both(2);
  std::atomic<int> cancelled = 0;
  ParallelFor(2, [&](size_t) {
    both.arrive_and_wait();
    cancelled += absl::IsCancelled(CheckCancelled()) ? 1 : 0;
  });
  EXPECT_EQ(cancelled, 2);
}

TEST(ParallelFor, ATimeSliceDoesAPrefixAndNothingAfterIt) {
  const Requester requester;
  const RequesterScope scope(requester);
  std::vector<int> calls(1000);
  const size_t done = ParallelForTimeSlice(calls.size(), [&](size_t i) {
    while (!TimeSliceIsUp()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    ++calls[i];
  });
  EXPECT_GE(done, 1);
  EXPECT_LE(done, CoreCount());
  std::vector<int> expected(done, 1);
  expected.resize(calls.size());
  EXPECT_EQ(calls, expected);
}

TEST(Admission, ATenantHoldsNoMoreThanItLeavesFree) {
  v1::AppendRequest request;
  request.set_match(std::string(limits::kMiB, 'm'));
  AdmissionController memory;
  std::vector<AdmissionController::Ticket> tickets;
  const auto fill = [&](size_t tenant) {
    for (int admitted = 0;; ++admitted) {
      auto ticket = memory.Admit(tenant, request);
      if (!ticket.ok()) return admitted;
      tickets.push_back(*std::move(ticket));
    }
  };
  // Of 256 MiB, in requests of a little over 1 MiB.
  EXPECT_EQ(fill(1), 127);
  EXPECT_EQ(fill(2), 64);
  EXPECT_EQ(fill(3), 32);
  tickets.clear();
  EXPECT_EQ(memory.bytes(), 0);
}

TEST(ProcessorQuota, IsTheLowestOnTheWayToTheRoot) {
  const test::ScratchDir scratch;
  const std::filesystem::path& root = scratch.path();
  std::filesystem::create_directories(root / "pod/container");
  EXPECT_EQ(ProcessorQuota(root, "/pod/container"), std::nullopt);
  std::ofstream(root / "pod/container/cpu.max") << "max 100000\n";
  std::ofstream(root / "pod/cpu.max") << "250000 100000\n";
  std::ofstream(root / "cpu.max") << "800000 100000\n";
  EXPECT_EQ(ProcessorQuota(root, "/pod/container"), 2.5);
  EXPECT_EQ(ProcessorQuota(root, "/"), 8);
}

}  // namespace
}  // namespace scoresheet
