import { useLayoutEffect } from "preact/hooks";
import { recall, remember } from "./route";

/** A new page starts at its top. One that Back returns to scrolls, as it loads, to where it was left. */
export function useScrollMemory(place: string): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const top = recall("scroll");
    const restore = () => {
      scrollTo(0, top);
      if (scrollY >= top) growth.disconnect();
    };
    const growth = new ResizeObserver(restore);
    growth.observe(document.body);
    restore();

    const abort = new AbortController();
    for (const input of ["wheel", "keydown", "pointerdown"])
      addEventListener(input, () => growth.disconnect(), abort);
    const save = ({ target }: Event) =>
      (target as Element).closest("a") && remember("scroll", Math.floor(scrollY));
    addEventListener("click", save, abort);
    return () => {
      growth.disconnect();
      abort.abort();
    };
  }, [place]);
}
