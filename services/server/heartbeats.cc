#include "services/server/heartbeats.h"

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

const google::protobuf::FieldDescriptor* CursorField(const Message& message) {
  return message.GetDescriptor()->FindFieldByName("cursor");
}

std::string CursorOf(const Message& message) {
  const auto* field = CursorField(message);
  return field == nullptr ? "" : message.GetReflection()->GetString(message, field);
}

}  // namespace

class Heartbeats::BeatingStream final : public Stream,
                                        public std::enable_shared_from_this<BeatingStream> {
 public:
  BeatingStream(AnyStream inner, const Message& prototype, std::string cursor)
      : inner_(std::move(inner)), prototype_(prototype), cursor_(std::move(cursor)) {}

  void Next(Reply reply) override {
    MutexLock lock(mutex_);
    if (auto page = std::exchange(early_page_, std::nullopt)) {
      lock.Unlock();
      return reply(*std::move(page));
    }
    reply_ = std::move(reply);
    quiet_ = false;
    if (std::exchange(asking_, true)) return;
    lock.Unlock();
    inner_->Next(std::bind_front(&BeatingStream::OnPage, shared_from_this()));
  }

  void Cancel() override { inner_->Cancel(); }

  // Answers a Next that was already waiting at the tick before.
  void Tick() {
    MutexLock lock(mutex_);
    if (!reply_ || !std::exchange(quiet_, true)) return;
    const Reply reply = std::exchange(reply_, nullptr);
    const AnyMessage page(prototype_.New());
    if (const auto* field = CursorField(*page))
      page->GetReflection()->SetString(page.get(), field, cursor_);
    lock.Unlock();
    reply(page);
  }

 private:
  void OnPage(absl::StatusOr<AnyMessage> page) {
    MutexLock lock(mutex_);
    asking_ = false;
    if (page.ok() && *page != nullptr) cursor_ = CursorOf(**page);
    const Reply reply = std::exchange(reply_, nullptr);
    if (!reply) {
      early_page_ = std::move(page);
      return;
    }
    lock.Unlock();
    reply(std::move(page));
  }

  const AnyStream inner_;
  const Message& prototype_;  // Of a page.

  Mutex mutex_;
  std::string cursor_ ABSL_GUARDED_BY(mutex_);
  Reply reply_ ABSL_GUARDED_BY(mutex_);  // Of the Next that is waiting.
  bool quiet_ ABSL_GUARDED_BY(mutex_) = false;
  bool asking_ ABSL_GUARDED_BY(mutex_) = false;  // The inner stream owes a page.
  // One that came while a heartbeat was being sent.
  std::optional<absl::StatusOr<AnyMessage>> early_page_ ABSL_GUARDED_BY(mutex_);
};

Heartbeats::Heartbeats(std::chrono::milliseconds longest_silence)
    : ticker_("send heartbeats", {.pause = longest_silence / 2, .run_first = false},
              [this](const std::stop_token&) {
                for (const auto& stream : OpenStreams()) stream->Tick();
                return absl::OkStatus();
              }) {}

absl::StatusOr<AnyStream> Heartbeats::OpenStream(Api& api, const Method& method,
                                                 const Credentials& credentials,
                                                 AnyMessage request) {
  std::string cursor = CursorOf(*request);
  ASSIGN_OR_RETURN(AnyStream stream, api.OpenStream(method, credentials, std::move(request)));
  const Message& prototype = *google::protobuf::MessageFactory::generated_factory()->GetPrototype(
      method.descriptor->output_type());
  auto beating = std::make_shared<BeatingStream>(std::move(stream), prototype, std::move(cursor));
  const MutexLock lock(mutex_);
  streams_.push_back(beating);
  return beating;
}

std::vector<std::shared_ptr<Heartbeats::BeatingStream>> Heartbeats::OpenStreams() {
  std::vector<std::shared_ptr<BeatingStream>> open;
  const MutexLock lock(mutex_);
  for (const auto& weak : streams_) {
    if (auto stream = weak.lock()) open.push_back(std::move(stream));
  }
  streams_.assign(open.begin(), open.end());
  return open;
}

}  // namespace scoresheet
