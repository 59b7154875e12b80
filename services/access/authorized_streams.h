// Streams whose every request and page goes through a CallContext.

#pragma once

#include <memory>
#include <utility>

#include "services/access/call_context.h"

namespace scoresheet {

class AuthorizedStream final : public Stream {
 public:
  AuthorizedStream(std::shared_ptr<CallContext> context, MatchIds named,
                   std::shared_ptr<Stream> inner)
      : context_(std::move(context)), named_(std::move(named)), inner_(std::move(inner)) {}

  void Next(Reply reply) override {
    MatchIds named = std::exchange(named_, {});
    const Reply filtered = context_->FilterResponse(named, std::move(reply));
    const auto pass_on = [context = context_, filtered](absl::StatusOr<AnyMessage> page) {
      // This also gives the reason to a stream that was cancelled because its token expired.
      if (absl::Status valid = context->CheckValid(); !valid.ok()) return filtered(valid);
      filtered(std::move(page));
    };
    // A stream reads nothing until it is asked for a page, and its first failure is its end.
    context_->CheckMatches(std::move(named), {context_->tenant()},
                           [inner = inner_, pass_on](const absl::Status& allowed) {
                             if (!allowed.ok()) return pass_on(allowed);
                             inner->Next(pass_on);
                           });
  }

  void Cancel() override { inner_->Cancel(); }

 private:
  const std::shared_ptr<CallContext> context_;
  MatchIds named_;
  const std::shared_ptr<Stream> inner_;
};

// No match is looked up here, so a session's GameScope must be kByHandler or kNever.
class AuthorizedSession final : public Session {
 public:
  AuthorizedSession(std::shared_ptr<CallContext> context, std::unique_ptr<Session> inner)
      : context_(std::move(context)), inner_(std::move(inner)) {}

  // A refusal ends the stream, but more requests may be in flight. None of them is handled.
  void Handle(AnyMessage request, Reply reply) override {
    if (!refusal_.ok()) return reply(refusal_);
    absl::StatusOr<MatchIds> named = context_->Admit(*request);
    refusal_ = named.status();
    if (!refusal_.ok()) return reply(refusal_);
    inner_->Handle(std::move(request),
                   context_->FilterResponse(*std::move(named), std::move(reply)));
  }

  absl::Status Close() override { return inner_->Close(); }

 private:
  const std::shared_ptr<CallContext> context_;
  const std::unique_ptr<Session> inner_;
  absl::Status refusal_;
};

}  // namespace scoresheet
