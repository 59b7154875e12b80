import type { CatalogueEntry } from "@proto/v1/ruleset_pb";
import { useMemo } from "preact/hooks";
import { title } from "../lib/format";
import { type JsonObject, pack } from "../lib/json";
import { useLoad } from "../lib/load";
import { rules } from "./client";

export interface Catalogue {
  entries: CatalogueEntry[];
  find: (id: string) => CatalogueEntry | undefined;
  nameOf: (id: string) => string;
}

/** A game's catalogue, under a profile. Until it loads, or if that fails, ids serve as names. */
export function useCatalogue(game: string, version = "", profile: JsonObject = {}): Catalogue {
  const { value } = useLoad(
    (signal) => rules.getCatalogue({ game, version, profile: pack(profile) }, { signal }),
    [game, version, JSON.stringify(profile)],
  );
  return useMemo(() => {
    const entries = value?.entries ?? [];
    const byId = new Map(entries.map((entry) => [entry.id, entry]));
    return { entries, find: (id) => byId.get(id), nameOf: (id) => byId.get(id)?.name ?? title(id) };
  }, [value]);
}
