#pragma once

#include <string>

namespace scoresheet::rocks {

struct Change {
  enum class Kind { kPut, kDelete, kExtendBlock };

  Kind kind;
  std::string key;
  std::string value;  // To extend a block, the encoded part that follows on from it.
};

}  // namespace scoresheet::rocks
