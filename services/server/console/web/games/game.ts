// What the console needs from a game to draw it. A game without an entry gets a state tree.

import type { Effect } from "@proto/v1/event_pb";
import type { SavedProfile } from "@proto/v1/library_service_pb";
import type { Match } from "@proto/v1/match_pb";
import type { LegalAction } from "@proto/v1/replay_service_pb";
import type { FunctionComponent } from "preact";
import type { Catalogue } from "../api/catalogue";
import type { JsonObject } from "../lib/json";

export interface Controls {
  legal: LegalAction[];
  /** An action is on its way, and until the state shows it `act` does nothing. */
  busy: boolean;
  act: (seat: number, action: JsonObject) => void;
  /** Waits for the actions before it, then sends what `plan` makes of the state, if anything. */
  enqueue: (seat: number, plan: (state: JsonObject) => JsonObject | undefined) => void;
}

export interface ViewProps {
  match: Match;
  turn: number;
  state: JsonObject;
  /** The state a turn earlier, against which changes are marked. */
  before?: JsonObject;
  profile: JsonObject;
  /** What the turn did. */
  effects: Effect[];
  /** The viewer, as parseViewer takes it. */
  viewer: string;
  catalogue: Catalogue;
  /** Set while the viewer is playing. */
  controls?: Controls;
  /** The id of what the viewer has pinned, which lasts from turn to turn. */
  pinned?: string;
  pin: (id: string | undefined) => void;
}

export interface FormProps {
  profile: JsonObject;
  defaults: JsonObject;
  /** The match's setup, and its state at turn 0 if it has begun. */
  setup: JsonObject;
  start?: JsonObject;
  /** The caller's library, of every game. */
  saved: SavedProfile[];
  /** The path of a field to bring into view. Each jump is a new object. */
  jump?: { path: string };
  /** Edits in a row that name the same field are one step for undo. */
  onChange: (profile: JsonObject, field?: string) => void;
}

export interface Guide {
  aim: string;
  /** What to do now. */
  next: string;
}

export interface Game {
  View: FunctionComponent<ViewProps>;
  /** Shown beside the view while something is pinned. */
  Pinned?: FunctionComponent<ViewProps & { pinned: string }>;
  /** The view itself takes every action, so no list of them is needed. */
  clickable?: boolean;
  /** Its rules hide nothing from any viewer. The API does not say which games do so. */
  perfectInformation?: boolean;
  /** How to play, for someone who has read nothing. */
  guide?: (view: ViewProps) => Guide;
  /** Headings for the list of actions, by an action's field. Actions under none come first. */
  actionGroups?: Record<string, string>;
  /** The catalogue id of what an action uses, whose rule its button then shows. */
  itemOf?: (action: JsonObject) => string | undefined;
  /** One of the rules' lines, with its ids as words. */
  reword?: (line: string) => string;
  seatNames?: string[];
  /** Setups to choose from, by name. */
  layouts?: Record<string, JsonObject>;
  setupExample?: string;
  /** Fields for the parts of a new match's setup that go with any layout. */
  SetupFields?: FunctionComponent<{ onChange: (setup: JsonObject | Error) => void }>;
  /** Replaces the form that is made from the default profile. Its profile has a `name`. */
  ProfileForm?: FunctionComponent<FormProps>;
  /** A path in a profile, as `ProfileForm` heads its parts. */
  nameField?: (path: string, profile: JsonObject) => string;
  /** A profile in words: what each thing is given. */
  describeProfile?: (profile: JsonObject) => [string, string][];
}
