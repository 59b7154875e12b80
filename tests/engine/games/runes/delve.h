#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/games/runes/runes.h"
#include "scoresheet/runes/v1/runes.pb.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::runes {

// One run, in the game's own words.
class Delve : public test::Table {
 public:
  explicit Delve(const std::string& setup, const std::string& profile = "{}",
                 const std::string& seed = "test")
      : Table(test::Must(Start(Rules(), Options{setup, profile, seed}))) {}

  absl::Status Reveal(int row, int col) { return OnTile("reveal", row, col); }
  absl::Status Flag(int row, int col) { return OnTile("flag", row, col); }
  absl::Status Buy(std::string_view rune) { return Do("buy", R"("rune":)" + Quote(rune)); }
  absl::Status Buy(std::string_view rune, int slot) {
    return Do("buy", fmt::format(R"("rune":"{}","slot":{})", rune, slot));
  }
  absl::Status BuyPotion() { return Do("buy", R"("potion":{})"); }
  absl::Status BuyShield() { return Do("buy", R"("shield":{})"); }
  absl::Status Reroll() { return Do("reroll", ""); }
  absl::Status Unequip(std::string_view rune) { return Do("unequip", R"("rune":)" + Quote(rune)); }
  absl::Status NextFloor() { return Do("next_floor", ""); }

  v1::State state() const { return View<v1::State>(Viewer::InSeat(0)); }

  // The last event's effects of one kind, or all, each as "kind source value".
  std::vector<std::string> Trace(std::string_view kind = "") const {
    std::vector<std::string> lines;
    for (const Effect& effect : Effects(kind)) {
      lines.push_back(fmt::format("{} {} {}", effect.kind, effect.source, effect.value));
    }
    return lines;
  }

 private:
  absl::Status Do(std::string_view action, std::string_view fields) {
    return Act(0, fmt::format(R"({{"{}":{{{}}}}})", action, fields));
  }
  absl::Status OnTile(std::string_view action, int row, int col) {
    return Do(action, fmt::format(R"("row":{},"col":{})", row, col));
  }
};

// A board of one row: so many safe tiles, and then `rest`.
inline std::string Corridor(size_t safe_tiles, std::string_view rest = "") {
  return fmt::format(R"(["{}{}"])", std::string(safe_tiles, '.'), rest);
}

}  // namespace scoresheet::runes
