// Minesweeper reasoning, from nothing but the board as a player sees it.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/games/runes/bot.h"
#include "engine/games/runes/grid.h"

namespace scoresheet::runes {
namespace {

using Tiles = absl::InlinedVector<int32_t, 8>;

// So many of these closed tiles, which are in rising order, hold monsters.
struct Clue {
  Tiles tiles;
  int32_t monsters = 0;
};

Tiles Without(const Tiles& all, const Tiles& some) {
  Tiles rest;
  std::set_difference(all.begin(), all.end(), some.begin(), some.end(), std::back_inserter(rest));
  return rest;
}

class Sweeper {
 public:
  explicit Sweeper(const v1::State& view)
      : grid_{view.board_size(), static_cast<int32_t>(view.board(0).size())} {
    for (const std::string& row : view.board()) marks_ += row;
    std::replace(marks_.begin(), marks_.end(), kFlagMark, kClosedMark);
  }

  const Grid& grid() const { return grid_; }

  // Marks the monsters it can prove, until a safe tile follows or nothing more does.
  std::optional<int32_t> ProveSafe() {
    do {
      ReadClues();
      learned_ = false;
      for (const Clue& clue : clues_) {
        if (clue.monsters == 0) return clue.tiles.front();
        if (clue.monsters == std::ssize(clue.tiles)) MarkMonsters(clue.tiles);
      }
      if (learned_) continue;
      if (const std::optional<int32_t> safe = CompareClues()) return safe;
    } while (learned_);
    return std::nullopt;
  }

  // A tile is judged by the worst that any one clue says of it.
  int32_t Guess(int32_t density_permille) const {
    if (marks_.find_first_not_of(kClosedMark) == std::string::npos) return grid_.Centre();
    std::vector<int32_t> risks(grid_.size(), 0);
    for (const Clue& clue : clues_) {
      const auto risk = static_cast<int32_t>(1000 * clue.monsters / std::ssize(clue.tiles));
      for (const int32_t tile : clue.tiles) risks[tile] = std::max(risks[tile], risk);
    }
    const auto risk_of = [&](int32_t tile) {
      return risks[tile] > 0 ? risks[tile] : density_permille;
    };
    std::optional<int32_t> best;
    for (int32_t tile = 0; tile < grid_.size(); ++tile) {
      if (marks_[tile] == kClosedMark && (!best || risk_of(tile) < risk_of(*best))) best = tile;
    }
    return best.value_or(grid_.Centre());
  }

 private:
  void ReadClues() {
    clues_.clear();
    for (int32_t tile = 0; tile < grid_.size(); ++tile) {
      if (marks_[tile] == kClosedMark || marks_[tile] == kMonsterMark) continue;
      Clue clue{.monsters = marks_[tile] - '0'};
      grid_.ForNeighbours(tile, [&](int32_t neighbour) {
        if (marks_[neighbour] == kClosedMark) clue.tiles.push_back(neighbour);
        if (marks_[neighbour] == kMonsterMark) --clue.monsters;
      });
      if (!clue.tiles.empty()) clues_.push_back(std::move(clue));
    }
  }

  // If one clue has as many more monsters than another as it has tiles of its own, then those are
  // all monsters, and the other's own tiles are all safe. The 1-1 and 1-2 patterns are cases of it.
  std::optional<int32_t> CompareClues() {
    for (const Clue& more : clues_) {
      for (const Clue& fewer : clues_) {
        if (more.monsters < fewer.monsters) continue;
        const Tiles own = Without(more.tiles, fewer.tiles);
        if (more.monsters - fewer.monsters != std::ssize(own)) continue;
        if (const Tiles safe = Without(fewer.tiles, more.tiles); !safe.empty()) return safe.front();
        MarkMonsters(own);
      }
    }
    return std::nullopt;
  }

  void MarkMonsters(const Tiles& tiles) {
    for (const int32_t tile : tiles) marks_[tile] = kMonsterMark;
    learned_ = learned_ || !tiles.empty();
  }

  Grid grid_;
  std::string marks_;
  std::vector<Clue> clues_;
  bool learned_ = false;
};

}  // namespace

v1::Tile SafestTile(const v1::State& view, int32_t density_permille) {
  Sweeper sweeper(view);
  const std::optional<int32_t> safe = sweeper.ProveSafe();
  const int32_t tile = safe ? *safe : sweeper.Guess(density_permille);
  v1::Tile place;
  place.set_row(sweeper.grid().RowOf(tile));
  place.set_col(sweeper.grid().ColumnOf(tile));
  return place;
}

}  // namespace scoresheet::runes
