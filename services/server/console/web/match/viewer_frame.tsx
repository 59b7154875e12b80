// A studio's own viewer, in its sandbox. Nothing that comes out of the frame is trusted.

import type { Match } from "@proto/v1/match_pb";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { retrying, rules } from "../api/client";
import { useSession } from "../api/session";
import { EVERYTHING } from "../api/viewer";
import type { Controls } from "../games/game";
import { isObject } from "../lib/json";
import { type Loaded, useLoad } from "../lib/load";
import { wholeNumber } from "../lib/route";
import type { Log } from "./log";
import type { Position } from "./position";
import { showMessage } from "./viewer_message";

const HEIGHT = { least: 120, first: 420, most: 2000 };
const ERROR_LENGTH = 300;

/** The page of the match's version, or "" if it has none. */
export function useViewerPage({ game, version }: Match): Loaded<string> {
  const load = async (signal: AbortSignal) =>
    (await retrying(() => rules.getViewerPage({ game, version }, { signal }), signal)).html;
  return useLoad(load, [game, version]);
}

interface Props {
  html: string;
  log: Log;
  position: Position;
  controls?: Controls;
}

export function ViewerFrame({ html, log, position, controls }: Props) {
  const { caller } = useSession();
  const own = log.viewer === EVERYTHING ? caller.seat : wholeNumber(log.viewer);
  const frame = useRef<HTMLIFrameElement>(null);
  const [loads, setLoads] = useState(0);
  const [height, setHeight] = useState(HEIGHT.first);
  const [error, setError] = useState("");
  // The frame's origin is opaque, so it cannot be named.
  const post = (message: unknown) => frame.current?.contentWindow?.postMessage(message, "*");

  const shown = JSON.stringify(showMessage(log, position, own, controls?.legal));
  useEffect(() => {
    if (loads > 0) post(shown);
  }, [loads, shown]);

  useLayoutEffect(() => {
    const receive = ({ source, data }: MessageEvent<unknown>) => {
      if (source !== frame.current?.contentWindow || !isObject(data)) return;
      if (data.type === "ready") setLoads((count) => count + 1);
      if (data.type === "error" && typeof data.message === "string") {
        setError(data.message.slice(0, ERROR_LENGTH));
      }
      if (data.type === "height" && typeof data.height === "number") {
        setHeight(Math.max(HEIGHT.least, Math.min(HEIGHT.most, data.height || 0)));
      }
      // So that a page cannot play for somebody who only looks at it.
      const used = navigator.userActivation.isActive && document.activeElement === frame.current;
      if (data.type === "act" && controls && used && isObject(data.action)) {
        const named = typeof data.seat === "number" ? data.seat : controls.legal[0]?.seat;
        const { action } = data;
        controls.enqueue(own ?? named ?? 0, () => action);
      }
    };
    addEventListener("message", receive);
    return () => removeEventListener("message", receive);
  }, [controls, own]);

  return (
    <>
      {error && (
        <p class="notice bad" role="alert">
          The game's viewer failed: {error}
        </p>
      )}
      <iframe
        ref={frame}
        class="viewer"
        title="The game's viewer"
        src="sandbox.html"
        sandbox="allow-scripts"
        height={height}
        onLoad={() => post({ type: "load", html })}
      />
    </>
  );
}
