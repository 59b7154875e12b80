import { useState } from "preact/hooks";
import { useCatalogue } from "../api/catalogue";
import { count } from "../lib/format";
import type { JsonObject } from "../lib/json";
import { TextField } from "../ui/fields";
import { Tag } from "../ui/layout";

const LISTED = 20;

/** A game's catalogue, each entry described with the numbers of a profile. */
export function CatalogueList(props: { game: string; version?: string; profile: JsonObject }) {
  const { entries } = useCatalogue(props.game, props.version, props.profile);
  const [search, setSearch] = useState("");
  if (entries.length === 0) return null;
  const found = entries.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <section class="stack" aria-label="Catalogue">
      <h3>Under this profile</h3>
      {entries.length > LISTED && (
        <TextField
          label="Find in the catalogue"
          type="search"
          value={search}
          onChange={setSearch}
        />
      )}
      {found.slice(0, LISTED).map(({ id, name, kind, description }) => (
        <div key={id}>
          <b>{name}</b> {kind && <Tag>{kind}</Tag>}
          <p class="quiet">{description}</p>
        </div>
      ))}
      {(found.length === 0 || found.length > LISTED) && (
        <p class="quiet">
          {count(found.length, "entry", "entries")} found. Change the search to see others.
        </p>
      )}
    </section>
  );
}
