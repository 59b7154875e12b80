// The editor's name field and buttons, and what came of the last one pressed.

import type { SavedProfile } from "@proto/v1/library_service_pb";
import { useState } from "preact/hooks";
import { library } from "../api/client";
import { useSession } from "../api/session";
import { gameOf } from "../games";
import { pack, same } from "../lib/json";
import { useTask } from "../lib/load";
import { absolute } from "../lib/route";
import { mayDiscard } from "../lib/unsaved";
import { LinkField, TextField } from "../ui/fields";
import { Icon, IconButton } from "../ui/icon";
import { Confirm } from "../ui/layout";
import { Failure } from "../ui/states";
import type { History } from "./history";
import { type Draft, useHasLibrary } from "./library";

export interface EditorActions {
  game: string;
  /** What the profile is being edited for, apart from the library. */
  use?: { label: string; run: (draft: Draft, signal: AbortSignal) => Promise<void> | void };
  /** Unset, Cancel goes back to what was last saved. */
  onCancel?: () => void;
  onSaved?: (draft: Draft) => void;
}

interface Props extends EditorActions {
  history: History<Draft>;
  valid: boolean;
}

function useSaveActions({ game, history, onSaved }: Props) {
  const draft = history.value;
  const { name } = draft;
  const [kept, setKept] = useState(draft);
  const [outcome, setOutcome] = useState<{ of: Draft; notice?: string; link?: string }>();
  const request = { game, name, profile: pack(draft.profile) };

  const [savedAs, setSavedAs] = useState<string>();
  const [namesake, setNamesake] = useState<SavedProfile>();

  const replace = async (signal: AbortSignal) => {
    await library.saveProfile(request, { signal });
    history.forget();
    setKept(draft);
    setOutcome({ of: draft, notice: `Saved "${name}".` });
    setSavedAs(name);
    onSaved?.(draft);
  };
  const save = async (signal: AbortSignal) => {
    if (!name.trim()) throw new Error("Give the profile a name, and save it again.");
    const { profiles } = await library.listProfiles({}, { signal });
    const found = profiles.find((other) => other.name === name);
    if (found && name !== savedAs) setNamesake(found);
    else await replace(signal);
  };
  const share = async (signal: AbortSignal) => {
    const made = await library.createShareLink(
      { ...request, name: name || "Shared profile" },
      { signal },
    );
    setOutcome({ of: draft, link: absolute(made.link) });
  };
  const revert = () => {
    history.set(kept);
    history.forget();
    setOutcome(undefined);
  };
  const unsaved = !same(draft, kept);
  return {
    save,
    replace,
    namesake,
    setNamesake,
    unsaved,
    share,
    revert,
    ...(outcome?.of === draft && outcome),
  };
}

export function Toolbar(props: Props) {
  const { history, valid, use } = props;
  const draft = history.value;
  const { save, replace, namesake, setNamesake, unsaved, share, revert, notice, link } =
    useSaveActions(props);
  const task = useTask();
  const canShare = useSession().may("CreateShareLink");
  const canSave = useHasLibrary();

  const rename = (name: string) => {
    const profile = gameOf(props.game).ProfileForm ? { ...draft.profile, name } : draft.profile;
    history.set({ name, profile }, "name");
  };
  const does = (work: (signal: AbortSignal) => Promise<void>) => ({
    disabled: !valid,
    title: valid ? undefined : "Mend the errors first",
    onClick: () => task.run(work),
  });

  return (
    <>
      <div class="toolbar" data-unsaved={unsaved || undefined}>
        <TextField
          label="Name"
          class="unlabelled grow"
          path="name"
          placeholder="Name this profile"
          value={draft.name}
          onChange={rename}
        />
        <IconButton icon="undo" label="Undo" disabled={!history.undo} onClick={history.undo} />
        <IconButton icon="redo" label="Redo" disabled={!history.redo} onClick={history.redo} />
        {canShare && (
          <button {...does(share)}>
            <Icon name="link" /> Share
          </button>
        )}
        <button onClick={() => (!unsaved || mayDiscard()) && (props.onCancel ?? revert)()}>
          Cancel
        </button>
        {canSave && (
          <button class={use ? undefined : "primary"} {...does(save)}>
            Save to library
          </button>
        )}
        {use && (
          <button class="primary" {...does(async (signal) => use.run(draft, signal))}>
            {use.label}
          </button>
        )}
      </div>
      <Failure error={task.error} />
      {namesake && (
        <Confirm
          question={`Replace "${namesake.name}"?`}
          consequence={`Your library has a ${namesake.starred ? "starred " : ""}profile of that name, for ${namesake.game}. To keep both, cancel and change the name.`}
          yes="Replace"
          onYes={() => task.run(replace)}
          onClose={() => setNamesake(undefined)}
        />
      )}
      {notice && (
        <p class="notice" role="status">
          {notice}
        </p>
      )}
      {link && (
        <LinkField
          label="Share link"
          hint="It carries the whole profile, so any server can open it."
          link={link}
        />
      )}
    </>
  );
}
