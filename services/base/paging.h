// Long answers come a page at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "services/base/requester.h"
#include "services/base/stream.h"

namespace scoresheet {

// A page closes once it holds this much. With the one item that took it over, it still fits the
// 4 MiB that a gRPC client accepts by default.
inline constexpr size_t kPageBytes = 512 * limits::kKiB;

// Whether a page that holds `bytes` should close, for its size or for the time that it has taken.
inline bool PageIsFull(size_t bytes) {
  return bytes >= kPageBytes || (bytes > 0 && TimeSliceIsUp());
}

// What a stream has for its reader. With no response and not `last`, it must wait for news.
template <typename Response>
struct Page {
  std::optional<Response> response;
  bool last = false;
  bool caught_up = false;  // There is no use in asking for another before there is news.
};

class AnyPager {
 public:
  virtual ~AnyPager() = default;
  virtual absl::StatusOr<Page<AnyMessage>> NextAnyPage() = 0;

  uint64_t notification = 0;  // Its stream's Watch::notification, as this page began.
};

// Makes a stream's pages. Each call may read the store, but none waits.
template <typename Response>
class Pager : public AnyPager {
 public:
  virtual absl::StatusOr<Page<Response>> NextPage() = 0;

 private:
  absl::StatusOr<Page<AnyMessage>> NextAnyPage() final {
    absl::StatusOr<Page<Response>> page = NextPage();
    if (!page.ok()) return page.status();
    if (!page->response) return Page<AnyMessage>{.last = page->last};
    return Page<AnyMessage>{Box(*std::move(page->response)), page->last, page->caught_up};
  }
};

// A place within one of the store's sequences: the store's own cursor, and how many items of the
// entry after it are done.
struct Cursor {
  std::string store;
  uint32_t done = 0;

  // Never empty, although the empty text parses as the start.
  std::string ToText() const;
  static absl::StatusOr<Cursor> Parse(std::string_view text);
};

}  // namespace scoresheet
