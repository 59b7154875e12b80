#include "services/telemetry/win_counts.h"

namespace scoresheet {

void WinCounts::Merge(const WinCounts& other, Sign sign) {
  const int64_t factor = sign == Sign::kAdd ? 1 : -1;
  for (size_t own = 0; own < kCells; ++own) {
    cells[own] += factor * other.cells[own];
    for (size_t theirs = 0; theirs < kCells; ++theirs) {
      pairs[own][theirs] += factor * other.pairs[own][theirs];
    }
  }
}

void WinCounts::CountPairs(const WinCounts& whole) {
  for (size_t own = 0; own < kCells; ++own) {
    for (size_t theirs = 0; theirs < kCells; ++theirs) {
      pairs[own][theirs] = cells[own] * (whole.cells[theirs] - (own == theirs ? 1 : 0));
    }
  }
}

}  // namespace scoresheet
