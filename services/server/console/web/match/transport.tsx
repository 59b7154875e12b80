// Moving through a match's turns.

import { useEffect, useState } from "preact/hooks";
import { number } from "../lib/format";
import { useKeys } from "../lib/keys";
import { type Route, useSettledQuery, wholeNumber } from "../lib/route";
import { Form, Select, TextField } from "../ui/fields";
import { IconButton, type IconName } from "../ui/icon";

const PACES: [number, string][] = [
  [1600, "½×"],
  [800, "1×"],
  [200, "4×"],
  [50, "16×"],
];

/** Undefined is the latest turn, whatever that comes to be. */
export type Turn = number | undefined;

export function useTurn(route: Route): [Turn, (turn: Turn) => void] {
  const [read, change] = useSettledQuery(route);
  return [wholeNumber(read("turn")), (turn) => change({ turn })];
}

/** Whether a key press belongs to something else, such as a field. */
function isTaken(event: KeyboardEvent): boolean {
  if (event.altKey || event.ctrlKey || event.metaKey) return true;
  const target = event.target as Element;
  if (target.closest("dialog, textarea, input:not([type=range], [type=checkbox])")) return true;
  if (event.key === " ") return target.closest("button, summary, select, [type=checkbox]") !== null;
  return event.defaultPrevented && !target.closest("select");
}

interface Props {
  turn: Turn;
  turns: number;
  /** The turn that is drawn. Playing waits for it, so that a slow server skips none. */
  shown?: number;
  live: boolean;
  onTurn: (turn: Turn) => void;
}

/** Playing, pausing and seeking, with their keys. */
function usePlayer(props: Props, paceMs: number) {
  const { turns, shown, onTurn } = props;
  const turn = Math.min(props.turn ?? turns, turns);
  const [playing, setPlaying] = useState(false);

  const seek = (to: number) => {
    setPlaying(false);
    onTurn(to >= turns && props.live ? undefined : Math.max(0, Math.min(turns, to)));
  };
  const toggle = () => {
    if (!playing && turn === turns) onTurn(0);
    setPlaying(!playing);
  };
  useEffect(() => {
    if (!playing || shown !== turn) return undefined;
    const timer = setTimeout(() => {
      if (turn + 1 >= turns) setPlaying(false);
      onTurn(turn + 1 >= turns && props.live ? undefined : Math.min(turns, turn + 1));
    }, paceMs);
    return () => clearTimeout(timer);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- A live match's events must not restart the timer.
  }, [playing, shown, turn, paceMs]);

  useKeys((event) => {
    const stride = event.shiftKey ? 10 : 1;
    const commands: Record<string, (() => void) | undefined> = {
      ArrowLeft: () => seek(turn - stride),
      ArrowRight: () => seek(turn + stride),
      Home: () => seek(0),
      End: () => seek(turns),
      " ": toggle,
    };
    const command = commands[event.key];
    if (!command || isTaken(event)) return;
    event.preventDefault();
    command();
  });

  return { turn, playing, seek, toggle };
}

function GoToTurn({ onTurn }: { onTurn: (turn: number) => void }) {
  const [text, setText] = useState("");
  const submit = () => {
    onTurn(Number(text));
    setText("");
    (document.activeElement as HTMLElement | null)?.blur(); // The arrows go back to stepping.
  };
  return (
    <Form class="go-to" onSubmit={submit}>
      <TextField
        label="Go to turn"
        class="unlabelled"
        type="number"
        placeholder="Go to"
        required
        value={text}
        onChange={setText}
      />
    </Form>
  );
}

export function Transport(props: Props) {
  const { turns, shown, onTurn } = props;
  const [paceMs, setPaceMs] = useState(800);
  const { turn, playing, seek, toggle } = usePlayer(props, paceMs);
  const seekButton = (icon: IconName, label: string, to: number, end: number) => (
    <IconButton icon={icon} label={label} disabled={turn === end} onClick={() => seek(to)} />
  );
  const following = props.turn === undefined;
  return (
    <div class="transport">
      <div class="row nowrap">
        {seekButton("first", "First turn", 0, 0)}
        {seekButton("back", "Previous turn", turn - 1, 0)}
        <IconButton
          icon={playing ? "pause" : "play"}
          label={playing ? "Pause" : "Play"}
          disabled={turns === 0}
          onClick={toggle}
        />
        {seekButton("forward", "Next turn", turn + 1, turns)}
        {seekButton("last", "Last turn", turns, turns)}
        <Select
          label="Speed"
          class="unlabelled"
          value={paceMs}
          options={PACES}
          onChange={setPaceMs}
        />
      </div>
      <input
        type="range"
        aria-label="Turn"
        min={0}
        max={turns}
        value={turn}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <output>{`Turn ${number(shown ?? turn)} of ${number(turns)}`}</output>
      <GoToTurn onTurn={seek} />
      {props.live && (
        <button aria-pressed={following} onClick={() => onTurn(following ? turn : undefined)}>
          Follow live
        </button>
      )}
    </div>
  );
}
