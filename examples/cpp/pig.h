#pragma once

#include <memory>

#include "engine/core/ruleset.h"

namespace pig {

std::shared_ptr<const scoresheet::Ruleset> Rules();

}  // namespace pig
