// The caller's saved profiles.

import type { SavedProfile } from "@proto/v1/library_service_pb";
import { useState } from "preact/hooks";
import { library, present } from "../api/client";
import { useSession } from "../api/session";
import { type JsonObject, unpack } from "../lib/json";
import { type Loaded, useLoad, useTask } from "../lib/load";
import { IconButton } from "../ui/icon";
import { Card, Confirm } from "../ui/layout";
import { Await, Failure } from "../ui/states";

const CAPACITY = 20;

export interface Draft {
  name: string;
  profile: JsonObject;
}

/** On a server with keys, a library belongs to a token's subject. */
export function useHasLibrary(): boolean {
  const { caller, may } = useSession();
  return may("ListProfiles") && (!caller.hasKeys || caller.subject !== "");
}

export function useLibrary(): Loaded<SavedProfile[]> {
  const has = useHasLibrary();
  return useLoad(
    async (signal) => (has ? (await library.listProfiles({}, { signal })).profiles : []),
    [has],
  );
}

export async function loadProfile(name: string, signal: AbortSignal): Promise<Draft> {
  const { profile } = await library.getProfile({ name }, { signal });
  return { name, profile: unpack(present(profile).profile) };
}

export function Library(props: {
  game: string;
  saved: Loaded<SavedProfile[]>;
  onLoad: (draft: Draft) => void;
}) {
  const { game, saved } = props;
  const task = useTask();
  const [doomed, setDoomed] = useState<string>();
  const change = (call: (signal: AbortSignal) => Promise<unknown>) =>
    task.run((signal) => call(signal).then(saved.reload));

  const row = ({ name, starred, game: itsGame }: SavedProfile) => (
    <li key={name} aria-label={name}>
      <IconButton
        icon="star"
        label="Star"
        pressed={starred}
        onClick={() =>
          change((signal) => library.starProfile({ name, starred: !starred }, { signal }))
        }
      />
      {itsGame === game ? (
        <button
          class="link grow"
          title="Load it"
          onClick={() => task.run(async (signal) => props.onLoad(await loadProfile(name, signal)))}
        >
          {name}
        </button>
      ) : (
        <span class="quiet grow">{`${name} (${itsGame})`}</span>
      )}
      <IconButton icon="trash" label="Delete" onClick={() => setDoomed(name)} />
    </li>
  );
  return (
    <Card
      title="Library"
      class="library"
      tools={saved.value && <span class="quiet">{`${saved.value.length} of ${CAPACITY}`}</span>}
    >
      <Await loaded={saved} what="the library">
        {(profiles) => (
          <>
            <ul>{profiles.toReversed().map(row)}</ul>
            {profiles.length === 0 && (
              <p class="quiet">Nothing is saved yet. Name the profile, and save it here.</p>
            )}
            {profiles.length >= CAPACITY && (
              <p class="quiet">It is full. Delete one to save another.</p>
            )}
          </>
        )}
      </Await>
      <Failure error={task.error} />
      {doomed !== undefined && (
        <Confirm
          question={`Delete "${doomed}"?`}
          consequence="Matches that were played under it keep their own copies."
          yes="Delete"
          onYes={() => change((signal) => library.deleteProfile({ name: doomed }, { signal }))}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </Card>
  );
}
