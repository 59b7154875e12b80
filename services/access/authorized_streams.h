// Streams whose every request and page goes through a Visit.

#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "services/access/call_context.h"

namespace scoresheet {

class GuardedStream final : public Stream<AnyMessage> {
 public:
  GuardedStream(std::shared_ptr<Visit> visit, MatchIds named, std::shared_ptr<Stream> inner)
      : visit_(std::move(visit)), named_(std::move(named)), inner_(std::move(inner)) {}

  void Next(Reply<std::optional<AnyMessage>> reply) override {
    auto screened =
        visit_->Screen(std::exchange(named_, {}), [reply](absl::StatusOr<AnyMessage> page) {
          if (!page.ok()) return reply(page.status());
          reply(*page == nullptr ? std::nullopt : std::optional(*std::move(page)));
        });
    inner_->Next([visit = visit_, screened](absl::StatusOr<std::optional<AnyMessage>> page) {
      // This also gives the reason to a stream that was cancelled because its token lapsed.
      if (absl::Status valid = visit->CheckValid(); !valid.ok()) return screened(valid);
      page.ok() ? screened(std::move(*page).value_or(nullptr)) : screened(page.status());
    });
  }

  void Cancel() override { inner_->Cancel(); }

 private:
  const std::shared_ptr<Visit> visit_;
  MatchIds named_;
  const std::shared_ptr<Stream> inner_;
};

class GuardedSession final : public Session<AnyMessage, AnyMessage> {
 public:
  GuardedSession(std::shared_ptr<Visit> visit, std::unique_ptr<Session> inner)
      : visit_(std::move(visit)), inner_(std::move(inner)) {}

  // A refusal ends the stream, but more requests may be on their way. None of them is acted on.
  void Handle(AnyMessage request, Reply<AnyMessage> reply) override {
    if (!refusal_.ok()) return reply(refusal_);
    absl::StatusOr<MatchIds> named = visit_->Admit(*request);
    if (!named.ok()) return reply(refusal_ = named.status());
    inner_->Handle(std::move(request), visit_->Screen(*std::move(named), std::move(reply)));
  }

  absl::Status Close() override { return inner_->Close(); }

 private:
  const std::shared_ptr<Visit> visit_;
  const std::unique_ptr<Session> inner_;
  absl::Status refusal_;
};

}  // namespace scoresheet
