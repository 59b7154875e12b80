#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "services/base/executor.h"
#include "services/base/paging.h"
#include "services/base/stream.h"
#include "services/base/watchers.h"

namespace scoresheet {

// Runs a pager on an executor, and parks it while there is no news.
template <typename Response>
class PagedStream : public Stream<Response>,
                    public std::enable_shared_from_this<PagedStream<Response>> {
 public:
  // It waits for news of `match`, or of any match if that is empty, until `deadline`.
  PagedStream(std::unique_ptr<Pager<Response>> pager, Executor& executor, Watchers& watchers,
              const std::string& match, std::optional<Watchers::Deadline> deadline = std::nullopt)
      : pager_(std::move(pager)), executor_(executor), watch_(watchers, match, deadline) {}

  void Next(Reply<std::optional<Response>> reply) override {
    if (ended_) return reply(std::optional<Response>());
    executor_.Post(
        [self = this->shared_from_this(), reply = std::move(reply)] { self->Poll(reply); });
  }

  void Cancel() override { watch_.Cancel(); }

 private:
  void Poll(const Reply<std::optional<Response>>& reply) {
    if (watch_.cancelled()) return reply(absl::CancelledError("the reader has gone"));
    absl::StatusOr<Page<Response>> page = pager_->NextPage();
    if (!page.ok()) return reply(page.status());
    ended_ = page->last;
    if (page->response || page->last) return reply(std::move(page->response));
    watch_.Wait([self = this->shared_from_this(), reply](const absl::Status& status) {
      status.ok() ? self->Next(reply) : reply(status);
    });
  }

  std::unique_ptr<Pager<Response>> pager_;
  Executor& executor_;
  Watchers::Watch watch_;
  bool ended_ = false;
};

}  // namespace scoresheet
