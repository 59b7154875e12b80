// What answers the prelude's `host(name, text)`.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/script/js/quickjs.h"

namespace scoresheet::script::js {

// A use of the match's dice, effects, timers or result.
struct Exchange {
  std::string name;
  std::string text;
  std::string reply;
};

// The rules API itself.
class ApiHost final : public QuickJs {
 public:
  using QuickJs::QuickJs;

  void RecordIn(std::vector<Exchange>& exchanges) { exchanges_ = &exchanges; }

 private:
  absl::StatusOr<std::string> Answer(std::string_view name, std::string_view text) override;

  std::vector<Exchange>* exchanges_ = nullptr;
};

// Gives a second run of a call the answers that the first got, and fails if it asks for others.
class RecordedHost final : public QuickJs {
 public:
  RecordedHost(wasm::Instance& instance, Call& call, const Handles& handles,
               std::span<const Exchange> exchanges)
      : QuickJs(instance, call, handles), left_(exchanges) {}

  bool used_all() const { return left_.empty(); }

 private:
  absl::StatusOr<std::string> Answer(std::string_view name, std::string_view text) override;

  std::span<const Exchange> left_;
};

}  // namespace scoresheet::script::js
