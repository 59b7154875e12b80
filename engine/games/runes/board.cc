#include "engine/games/runes/board.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "engine/core/status.h"

namespace scoresheet::runes {

absl::StatusOr<Board> Board::Read(const v1::Layout& layout, std::string_view path) {
  const size_t columns = layout.rows().empty() ? 0 : layout.rows(0).size();
  if (columns == 0 || columns > kMaxSide || layout.rows_size() > kMaxSide) {
    return Invalid("{}: a board has 1 to {} rows and columns, and this is {} by {}", path, kMaxSide,
                   layout.rows_size(), columns);
  }
  Board board;
  board.grid_ = {layout.rows_size(), static_cast<int32_t>(columns)};
  for (int32_t row = 0; row < board.grid_.rows; ++row) {
    const std::string& marks = layout.rows(row);
    if (const size_t bad = marks.find_first_not_of(".123456789"); bad != std::string::npos) {
      return Invalid("{}[{}]: column {} of {} is neither . nor 1 to 9", path, row, bad,
                     Quote(marks));
    }
    if (marks.size() != columns) {
      return Invalid("{}[{}]: this row has {} tiles, but the first has {}", path, row, marks.size(),
                     columns);
    }
    for (const char mark : marks) board.tiles_ += static_cast<char>(mark == '.' ? 0 : mark - '0');
  }
  if (board.Cleared()) return Invalid("{}: a board needs a safe tile", path);
  return board;
}

Board Board::Deal(const FloorPlan& plan, Random& random) {
  Board board;
  board.grid_ = {plan.rows, plan.columns};
  board.tiles_.resize(board.grid_.size());

  // The first steps of a Fisher-Yates shuffle of every tile but the centre.
  std::vector<int32_t> places(board.grid_.size());
  std::iota(places.begin(), places.end(), 0);
  places.erase(places.begin() + board.grid_.Centre());
  for (int32_t i = 0; i < plan.monsters; ++i) {
    std::swap(places[i], places[random.Between("layout", i, std::ssize(places) - 1)]);
    board.tiles_[places[i]] = static_cast<char>(random.Between("monsters", 1, plan.top_damage));
  }
  return board;
}

bool Board::Cleared() const {
  return std::all_of(tiles_.begin(), tiles_.end(),
                     [](char tile) { return (tile & (kOpen | kDamageBits)) != 0; });
}

int32_t Board::Open(int32_t tile) {
  tiles_[tile] |= kOpen;
  std::vector<int32_t> opened = {tile};
  for (size_t next = 0; next < opened.size(); ++next) {
    if (Damage(opened[next]) > 0 || MonstersAround(opened[next]) > 0) continue;
    grid_.ForNeighbours(opened[next], [&](int32_t neighbour) {
      if (IsOpen(neighbour) || IsFlagged(neighbour)) return;
      tiles_[neighbour] |= kOpen;
      opened.push_back(neighbour);
    });
  }
  return static_cast<int32_t>(opened.size());
}

void Board::Show(bool with_secrets, v1::State& state) const {
  for (int32_t row = 0; row < grid_.rows; ++row) {
    std::string& marks = *state.add_board();
    for (int32_t column = 0; column < grid_.columns; ++column) {
      const int32_t tile = grid_.At(row, column);
      marks += Mark(tile);
      if (Damage(tile) == 0 || !(IsOpen(tile) || with_secrets)) continue;
      v1::Monster& monster = *state.add_monsters();
      monster.set_row(row);
      monster.set_col(column);
      monster.set_damage(Damage(tile));
    }
  }
}

void Board::Load(ByteReader& in) {
  in(grid_.rows, grid_.columns, tiles_);
  const auto fits = [](int32_t side) { return side >= 1 && side <= kMaxSide; };
  if (!fits(grid_.rows) || !fits(grid_.columns) || std::ssize(tiles_) != grid_.size()) in.Fail();
}

int32_t Board::MonstersAround(int32_t tile) const {
  int32_t monsters = 0;
  grid_.ForNeighbours(tile, [&](int32_t neighbour) { monsters += Damage(neighbour) > 0 ? 1 : 0; });
  return monsters;
}

char Board::Mark(int32_t tile) const {
  if (!IsOpen(tile)) return IsFlagged(tile) ? kFlagMark : kClosedMark;
  return Damage(tile) > 0 ? kMonsterMark : static_cast<char>('0' + MonstersAround(tile));
}

}  // namespace scoresheet::runes
