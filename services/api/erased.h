// Between the services' typed calls and the untyped ones of a Method.

#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "services/api/method.h"

namespace scoresheet {

template <typename T>
MessagePtr Box(T message) {
  return std::make_unique<T>(std::move(message));
}

// `message` was made from T's prototype.
template <typename T>
T Unbox(MessagePtr message) {
  return std::move(static_cast<T&>(*message));
}

template <typename Response>
Reply<Response> Typed(Reply<MessagePtr> reply) {
  return [reply = std::move(reply)](absl::StatusOr<Response> response) {
    response.ok() ? reply(Box(*std::move(response))) : reply(response.status());
  };
}

template <typename Response>
class ErasedStream final : public Stream<MessagePtr> {
 public:
  explicit ErasedStream(std::shared_ptr<Stream<Response>> typed) : typed_(std::move(typed)) {}

  void Next(Reply<std::optional<MessagePtr>> reply) override {
    typed_->Next([reply = std::move(reply)](absl::StatusOr<std::optional<Response>> page) {
      if (!page.ok()) return reply(page.status());
      reply(page->has_value() ? std::optional(Box(**std::move(page))) : std::nullopt);
    });
  }
  void Cancel() override { typed_->Cancel(); }

 private:
  std::shared_ptr<Stream<Response>> typed_;
};

template <typename Request, typename Response>
class ErasedSession final : public Session<MessagePtr, MessagePtr> {
 public:
  explicit ErasedSession(std::unique_ptr<Session<Request, Response>> typed)
      : typed_(std::move(typed)) {}

  void Handle(MessagePtr request, Reply<MessagePtr> reply) override {
    typed_->Handle(Unbox<Request>(std::move(request)), Typed<Response>(std::move(reply)));
  }
  absl::Status Close() override { return typed_->Close(); }

 private:
  std::unique_ptr<Session<Request, Response>> typed_;
};

template <typename Request, typename Response>
AnySession Erase(std::unique_ptr<Session<Request, Response>> session) {
  return std::make_unique<ErasedSession<Request, Response>>(std::move(session));
}

}  // namespace scoresheet
