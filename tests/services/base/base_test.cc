#include <future>

#include "engine/core/lru_cache.h"
#include "services/base/paging.h"
#include "services/base/shared_cache.h"
#include "services/base/watchers.h"
#include "tests/support/testing.h"

namespace scoresheet {
namespace {

TEST(LruCache, DropsWhatWasUnusedForLongest) {
  LruCache<int> cache(3);
  cache.Put("a", std::make_unique<int>(1));
  cache.Put("b", std::make_unique<int>(2));
  cache.Put("a", cache.Take("a"));
  cache.Put("heavy", std::make_unique<int>(3), 2);
  EXPECT_EQ(cache.Take("b"), nullptr);
  EXPECT_EQ(*cache.Take("a"), 1);
  EXPECT_EQ(*cache.Take("heavy"), 3);
}

TEST(SharedCache, AFailureGoesOnlyToTheCallerThatMetIt) {
  SharedCache<int> cache(limits::kMiB, [](const int&) { return size_t{0}; });
  std::future<int> waiting;
  const auto cancelled = cache.FindOrMake("key", [&]() -> absl::StatusOr<int> {
    waiting = std::async(std::launch::async,
                         [&] { return *test::Must(cache.FindOrMake("key", [] { return 7; })); });
    EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    return absl::CancelledError();
  });
  EXPECT_TRUE(absl::IsCancelled(cancelled.status()));
  EXPECT_EQ(waiting.get(), 7);
  EXPECT_EQ(*test::Must(cache.FindOrMake("key", [] { return 8; })), 7);
}

TEST(Watchers, NewsBetweenAReadAndAWaitIsNotLost) {
  Watchers watchers;
  Watchers::Watch watch(watchers, "m", std::nullopt);
  int wakes = 0;
  const auto count = [&](const absl::Status& status) { wakes += status.ok() ? 1 : 0; };
  watchers.Notify({"m"});
  watch.Wait(count);
  EXPECT_EQ(wakes, 1);
  watch.Wait(count);
  watchers.Notify({"another"});
  EXPECT_EQ(wakes, 1);
  watchers.Notify({"another", "m"});
  EXPECT_EQ(wakes, 2);
}

TEST(Cursor, ParsesItsOwnTextAndNoOther) {
  const Cursor cursor = test::Must(Cursor::Parse(Cursor{"a~b", 7}.ToText()));
  EXPECT_EQ(cursor.store, "a~b");
  EXPECT_EQ(cursor.done, 7);
  for (const char* text : {"7", "x~a", "99999999999~a"}) {
    EXPECT_REFUSED(Cursor::Parse(text), INVALID_CURSOR, text);
  }
}

}  // namespace
}  // namespace scoresheet
