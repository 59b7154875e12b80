// Between the services' typed calls and the untyped ones of a Method.

#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "services/base/method.h"

namespace scoresheet {

template <typename T>
AnyMessage Box(T message) {
  return std::make_shared<T>(std::move(message));
}

// `message` was made from T's prototype.
template <typename T>
std::shared_ptr<T> Unbox(AnyMessage message) {
  return std::static_pointer_cast<T>(std::move(message));
}

template <typename Request, typename Response>
using TypedSession = Session<std::shared_ptr<Request>, std::shared_ptr<Response>>;

template <typename Response>
Reply<Response> Typed(Reply<AnyMessage> reply) {
  return [reply = std::move(reply)](absl::StatusOr<Response> response) {
    response.ok() ? reply(Box(*std::move(response))) : reply(response.status());
  };
}

template <typename Response>
class ErasedStream final : public Stream<AnyMessage> {
 public:
  explicit ErasedStream(std::shared_ptr<Stream<Response>> typed) : typed_(std::move(typed)) {}

  void Next(Reply<std::optional<AnyMessage>> reply) override {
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
class ErasedSession final : public Session<AnyMessage, AnyMessage> {
 public:
  explicit ErasedSession(std::unique_ptr<TypedSession<Request, Response>> typed)
      : typed_(std::move(typed)) {}

  void Handle(AnyMessage request, Reply<AnyMessage> reply) override {
    typed_->Handle(Unbox<Request>(std::move(request)), std::move(reply));
  }
  absl::Status Close() override { return typed_->Close(); }

 private:
  std::unique_ptr<TypedSession<Request, Response>> typed_;
};

template <typename Request, typename Response>
AnySession Erase(std::unique_ptr<TypedSession<Request, Response>> session) {
  return std::make_unique<ErasedSession<Request, Response>>(std::move(session));
}

}  // namespace scoresheet
