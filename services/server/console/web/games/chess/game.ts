import "./style.css";

import type { Game } from "../game";
import { Breakdown } from "./breakdown";
import { ClockFields } from "./clock_fields";
import { changesRules, describeProfile, nameField } from "./modifiers";
import { ChessProfileForm } from "./profile_form";
import { ChessView, SIDES } from "./view";

export const chess: Game = {
  View: ChessView,
  Pinned: Breakdown,
  clickable: true,
  perfectInformation: true,
  guide: ({ profile }) => ({
    aim: changesRules(profile)
      ? "Win as in chess, with the changes that Profile lists. A piece with a dot has some."
      : "Win as in standard chess.",
    next: "Click one of your pieces, then a marked square. Click any piece twice to see its numbers.",
  }),
  seatNames: SIDES,
  layouts: { Chess960: { chess960: true } },
  setupExample: '{"fen": "4k3/P7/8/8/8/8/8/4K3 w - -"}',
  SetupFields: ClockFields,
  ProfileForm: ChessProfileForm,
  nameField,
  describeProfile,
};
