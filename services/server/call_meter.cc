#include "services/server/call_meter.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "engine/core/status.h"

namespace scoresheet {

// Counts one open stream for as long as it lives, against the limit too.
class CallMeter::StreamSlot {
 public:
  explicit StreamSlot(CallMeter& meter)
      : limit_(meter.limit_),
        gauge_(metrics::GaugeOf("open_streams", "Streams that are open.",
                                {{"method", meter.method_}})) {
    gauge_.Increment();
  }
  StreamSlot(const StreamSlot&) = delete;
  StreamSlot& operator=(const StreamSlot&) = delete;
  ~StreamSlot() {
    gauge_.Decrement();
    --limit_.open;
  }

 private:
  StreamLimit& limit_;
  metrics::Gauge& gauge_;
};

class CallMeter::MeteredStream final : public Stream {
 public:
  MeteredStream(CallMeter& meter, AnyStream inner)
      : meter_(meter), mark_(meter), inner_(std::move(inner)) {}

  ~MeteredStream() override {
    if (!progress_->ended.exchange(true)) {
      meter_.Count(absl::CancelledError(""), progress_->watch.seconds());
    }
  }

  void Next(Reply reply) override {
    inner_->Next([&meter = meter_, progress = progress_,
                  reply = std::move(reply)](absl::StatusOr<AnyMessage> page) {
      const bool ends = !page.ok() || *page == nullptr;
      if (ends && !progress->ended.exchange(true)) {
        meter.Count(page.status(), progress->watch.seconds());
      }
      reply(std::move(page));
    });
  }

  void Cancel() override { inner_->Cancel(); }

 private:
  struct Progress {
    metrics::Stopwatch watch;
    std::atomic<bool> ended = false;
  };

  CallMeter& meter_;
  const StreamSlot mark_;
  const AnyStream inner_;
  const std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

class CallMeter::MeteredSession final : public Session {
 public:
  MeteredSession(CallMeter& meter, AnySession inner)
      : meter_(meter), mark_(meter), inner_(std::move(inner)) {}

  void Handle(AnyMessage request, Reply reply) override {
    inner_->Handle(std::move(request), meter_.Watch(std::move(reply)));
  }

  absl::Status Close() override { return inner_->Close(); }

 private:
  CallMeter& meter_;
  const StreamSlot mark_;
  const AnySession inner_;
};

CallMeter::CallMeter(std::string method, StreamLimit& limit)
    : method_(std::move(method)), limit_(limit) {
  // Operators alert on these, and Prometheus sees no rise in a series that starts at 1.
  using enum absl::StatusCode;
  for (const auto code : {kDataLoss, kInternal, kUnavailable, kResourceExhausted}) CounterFor(code);
}

Reply CallMeter::Watch(Reply reply) {
  return [this, watch = metrics::Stopwatch(),
          reply = std::move(reply)](absl::StatusOr<AnyMessage> response) {
    const double seconds = watch.seconds();
    if (seconds_ == nullptr) {
      seconds_ = &metrics::HistogramOf("call_seconds", "Time from a request to its reply.",
                                       metrics::BoundsInSeconds(), {{"method", method_}});
    }
    seconds_.load()->Observe(seconds);
    Count(response.status(), seconds);
    reply(std::move(response));
  };
}

template <typename Metered, typename Any>
absl::StatusOr<Any> CallMeter::Open(absl::StatusOr<Any> inner) {
  if (inner.ok()) {
    if (++limit_.open <= limit_.capacity)
      return std::make_unique<Metered>(*this, *std::move(inner));
    --limit_.open;
    inner = Refuse(v1::REASON_OVERLOADED,
                   "the server has {} streams open, which is its limit; retry shortly",
                   limit_.capacity);
  }
  Count(inner.status(), 0);
  return inner;
}

absl::StatusOr<AnyStream> CallMeter::Watch(absl::StatusOr<AnyStream> stream) {
  return Open<MeteredStream>(std::move(stream));
}

absl::StatusOr<AnySession> CallMeter::Watch(absl::StatusOr<AnySession> session) {
  return Open<MeteredSession>(std::move(session));
}

metrics::Counter& CallMeter::CounterFor(absl::StatusCode code) {
  std::atomic<metrics::Counter*>& counter = by_code_[static_cast<size_t>(code)];
  if (counter == nullptr) {
    counter = &metrics::CounterOf("calls_total", "Calls that have ended.",
                                  {{"method", method_}, {"code", absl::StatusCodeToString(code)}});
  }
  return *counter;
}

void CallMeter::Count(const absl::Status& status, double seconds) {
  CounterFor(status.code()).Increment();

  const bool our_fault = absl::IsDataLoss(status) || absl::IsInternal(status);
  // No higher, or a command with --data would tell its own failure twice.
  const auto level = our_fault ? spdlog::level::info : spdlog::level::debug;
  if (!spdlog::should_log(level)) return;
  spdlog::log(level, "call method={} code={} reason={} ms={:.3f}", method_,
              absl::StatusCodeToString(status.code()), v1::Reason_Name(ReasonOf(status)),
              seconds * 1000);
}

}  // namespace scoresheet
