#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/fold.h"
#include "engine/core/registry.h"

namespace scoresheet::golden {

// A match that is recorded as it is played, in the form of a golden. It is given the lines
// of a match file. After a refusal it is of no further use.
class Transcript {
 public:
  static absl::StatusOr<Transcript> Open(const Registry& registry, std::string_view opening_line);

  absl::Status Play(std::string_view event_line);

  // Adds the last line, by which a golden that was cut short is told from a whole one.
  void Close();

  // The text written since the last call.
  std::string Take();

  const Fold& fold() const { return fold_; }

 private:
  explicit Transcript(Fold fold) : fold_(std::move(fold)) {}

  void Comment(std::string_view text);
  void AddEffects(const std::vector<Effect>& effects);
  void AddDrawing();

  Fold fold_;
  std::string text_;
  bool just_drawn_ = false;
};

}  // namespace scoresheet::golden
