#include "services/base/paged_stream.h"

#include <functional>
#include <stop_token>
#include <utility>

namespace scoresheet {
namespace {

class PagedStream final : public Stream, public std::enable_shared_from_this<PagedStream> {
 public:
  PagedStream(std::unique_ptr<AnyPager> pager, Executor& executor, Requester requester,
              Watchers& watchers, const std::string& match,
              std::optional<Watchers::Deadline> deadline)
      : pager_(std::move(pager)),
        executor_(executor),
        requester_(std::move(requester)),
        watch_(watchers, match, deadline),
        on_stop_(requester_.stop, [this] { watch_.Cancel(); }) {}

  void Next(Reply reply) override {
    if (ended_) return reply(AnyMessage());
    if (std::exchange(caught_up_, false)) return AwaitNews(reply);
    executor_.Post(requester_,
                   [self = shared_from_this(), reply = std::move(reply)] { self->Poll(reply); });
  }

  void Cancel() override { watch_.Cancel(); }

 private:
  void Poll(const Reply& reply) {
    if (watch_.cancelled()) return reply(absl::CancelledError("the reader has gone"));
    pager_->notification = watch_.notification();
    absl::StatusOr<Page<AnyMessage>> page = pager_->NextAnyPage();
    // A page that was cancelled halfway may lack something, and not say so.
    if (absl::Status cancelled = CheckCancelled(); !cancelled.ok()) return reply(cancelled);
    if (!page.ok()) return reply(page.status());
    ended_ = page->last;
    if (!page->response && !page->last) return AwaitNews(reply);
    caught_up_ = page->caught_up;
    reply(std::move(page->response).value_or(nullptr));
  }

  void AwaitNews(const Reply& reply) {
    watch_.Wait([self = shared_from_this(), reply](const absl::Status& status) {
      if (!status.ok()) return reply(status);
      self->Next(reply);
    });
  }

  const std::unique_ptr<AnyPager> pager_;
  Executor& executor_;
  const Requester requester_;
  Watchers::Watch watch_;
  bool ended_ = false;
  bool caught_up_ = false;
  const std::stop_callback<std::function<void()>> on_stop_;  // Last, so that it goes first.
};

}  // namespace

AnyStream StreamPages(std::unique_ptr<AnyPager> pager, Executor& executor, Requester requester,
                      Watchers& watchers, const std::string& match,
                      std::optional<Watchers::Deadline> deadline) {
  return std::make_shared<PagedStream>(std::move(pager), executor, std::move(requester), watchers,
                                       match, deadline);
}

}  // namespace scoresheet
