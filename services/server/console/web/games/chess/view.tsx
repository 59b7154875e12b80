import {
  ActionSchema,
  Color,
  type Piece,
  PieceType,
  type State,
  StateSchema,
} from "@proto/chess/v1/chess_pb";
import { useState } from "preact/hooks";
import { capital, classes, duration, wordFor } from "../../lib/format";
import { typed, unpack } from "../../lib/json";
import { Dialog, Tag } from "../../ui/layout";
import { HealthBar } from "../../ui/values";
import type { Controls, ViewProps } from "../game";
import { playerIn } from "../seats";
import { Board, inReach, type Square } from "./board";
import { hitPoints } from "./breakdown";
import { PieceImage } from "./pieces";

export const SIDES = ["White", "Black"];

export const PIECE_BY_LETTER: Record<string, PieceType | undefined> = {
  p: PieceType.PAWN,
  n: PieceType.KNIGHT,
  b: PieceType.BISHOP,
  r: PieceType.ROOK,
  q: PieceType.QUEEN,
  k: PieceType.KING,
};

/** In UCI. */
const legalMoves = (controls?: Controls) =>
  (controls?.legal ?? []).flatMap(({ action }) => {
    const { kind } = typed(ActionSchema, unpack(action));
    return kind.case === "move" ? [kind.value] : [];
  });

function Side({ view, state, seat }: { view: ViewProps; state: State; seat: number }) {
  const color = seat === 0 ? Color.WHITE : Color.BLACK;
  const over = state.ending !== "" || (view.match.finished && view.turn === view.match.turns);
  const toMove = state.toMove === color && !over;
  const mayClaim = toMove && state.claimableDraw && view.controls?.legal.length;
  // The match's own timer shows the clock that is running.
  const { timeLeft } = state;
  const stoppedMs =
    toMove && timeLeft?.started ? undefined : timeLeft?.[seat === 0 ? "whiteMs" : "blackMs"];
  return (
    <div class="side">
      <PieceImage color={color} piece={PieceType.KING} />
      <b class="grow">{playerIn(view.match, seat, SIDES)}</b>
      {mayClaim ? (
        <button onClick={() => view.controls?.act(seat, { claim_draw: {} })}>
          Claim a draw by {state.claimableDraw}
        </button>
      ) : null}
      {toMove && (
        <Tag tone={state.check ? "bad" : "good"}>{state.check ? "In check" : "To move"}</Tag>
      )}
      {stoppedMs !== undefined && (
        <span class="clock">
          <b role="timer" aria-label={`${SIDES[seat] ?? ""}'s time`}>
            {duration(stoppedMs)}
          </b>
        </span>
      )}
    </div>
  );
}

function Promotion(props: { color: Color; moves: string[]; onMove: (move?: string) => void }) {
  return (
    <Dialog title="Promote the pawn" onClose={() => props.onMove()}>
      <div class="promotion">
        {props.moves.map((move) => {
          const piece = PIECE_BY_LETTER[move.charAt(4)] ?? PieceType.PAWN;
          return (
            <button key={move} onClick={() => props.onMove(move)}>
              <PieceImage color={props.color} piece={piece} />
              {capital(wordFor(PieceType, piece))}
            </button>
          );
        })}
      </div>
    </Dialog>
  );
}

/** How a square looks, apart from the move being made. */
function appearance(state: State, name: string, piece?: Piece, earlier?: Piece): Square {
  const last = state.lastMove.startsWith(name) || state.lastMove.slice(2, 4) === name;
  const checked = state.check && piece?.piece === PieceType.KING && piece.color === state.toMove;
  const marks = classes(last && "last", checked && "checked");
  if (!piece) return { marks };
  const showsHealth = piece.maxHpMilli !== 1000 || piece.hpMilli !== 1000;
  return {
    marks,
    figure: piece,
    modifiers: piece.modifiers,
    note: showsHealth ? hitPoints(piece) : undefined,
    children: showsHealth && (
      <HealthBar now={piece.hpMilli} max={piece.maxHpMilli} before={earlier?.hpMilli} />
    ),
  };
}

export function ChessView(view: ViewProps) {
  const state = typed(StateSchema, view.state);
  const before = view.before && typed(StateSchema, view.before);
  const [lifted, setLifted] = useState<{ from: string; turn: number }>();
  const [promotions, setPromotions] = useState<string[]>();

  const moves = legalMoves(view.controls);
  const from = lifted?.turn === view.turn ? lifted.from : undefined;
  const move = (uci?: string) => {
    setLifted(undefined);
    setPromotions(undefined);
    if (uci) view.controls?.act(state.toMove === Color.WHITE ? 0 : 1, { move: uci });
  };

  const pinned = state.pieces.find(({ id }) => id === view.pinned);
  const square = (name: string): Square => {
    const inAura = inReach(name, pinned?.square, pinned?.auraRadius);
    const piece = state.pieces.find((candidate) => candidate.square === name);
    const look = appearance(
      state,
      name,
      piece,
      before?.pieces.find(({ id }) => id === piece?.id),
    );
    const arrivals = from ? moves.filter((uci) => uci.startsWith(from + name)) : [];
    const onClick = () => {
      if (arrivals.length > 1) return setPromotions(arrivals);
      if (arrivals.length === 1) return move(arrivals[0]);
      const lifts = name !== from && moves.some((uci) => uci.startsWith(name));
      setLifted(lifts ? { from: name, turn: view.turn } : undefined);
      // Picking up a plain piece does not inspect it, but putting it down again does.
      if (piece && (!lifts || piece.modifiers.length > 0)) view.pin(piece.id);
    };
    const marks = classes(
      look.marks,
      inAura && "aura",
      (name === from || (!view.controls && piece && piece.id === view.pinned)) && "chosen",
      arrivals.length > 0 && (piece ? "victim" : "target"),
    );
    const note = [look.note, inAura && "in the aura", arrivals.length > 0 && "legal move"]
      .filter(Boolean)
      .join(", ");
    return { ...look, marks, note, onClick };
  };

  const near = view.viewer === "1" ? 1 : 0;
  return (
    <div class="chess-view">
      <Side view={view} state={state} seat={1 - near} />
      <Board label="Board" flipped={near === 1} square={square} />
      <Side view={view} state={state} seat={near} />
      {promotions && <Promotion color={state.toMove} moves={promotions} onMove={move} />}
    </div>
  );
}
