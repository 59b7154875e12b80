// Seats, and who may see what.

#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace scoresheet {

// A place at the table, from 0. Events name seats, never people.
using Seat = uint32_t;

// A set of seats, one bit each.
using SeatSet = uint64_t;

constexpr SeatSet SeatBit(Seat seat) { return SeatSet{1} << seat; }
constexpr SeatSet AllSeats(uint32_t seats) { return seats < 64 ? SeatBit(seats) - 1 : ~SeatSet{0}; }

inline std::vector<Seat> SeatsIn(SeatSet set) {
  std::vector<Seat> seats;
  for (; set != 0; set &= set - 1) seats.push_back(std::countr_zero(set));
  return seats;
}

// Whose eyes a read is for: one seat, a spectator, or an auditor, who sees everything.
class Viewer {
 public:
  static constexpr Viewer Auditor() { return {true, std::nullopt}; }
  static constexpr Viewer Spectator() { return {false, std::nullopt}; }
  static constexpr Viewer InSeat(Seat seat) { return {false, seat}; }

  constexpr bool is_auditor() const { return auditor_; }
  constexpr std::optional<Seat> seat() const { return seat_; }

  // Whether this viewer may see `seat`'s secrets.
  constexpr bool Knows(Seat seat) const { return auditor_ || seat_ == seat; }

 private:
  constexpr Viewer(bool auditor, std::optional<Seat> seat) : auditor_(auditor), seat_(seat) {}

  bool auditor_;
  std::optional<Seat> seat_;
};

// Who may see an effect before the match ends. By default, only auditors.
struct Audience {
  SeatSet seats = 0;
  bool spectators = false;

  static constexpr Audience Everyone() { return {~SeatSet{0}, true}; }
  static constexpr Audience Only(Seat seat) { return {SeatBit(seat), false}; }

  constexpr bool Includes(Viewer viewer) const {
    if (viewer.is_auditor()) return true;
    return viewer.seat() ? (seats & SeatBit(*viewer.seat())) != 0 : spectators;
  }
};

}  // namespace scoresheet
