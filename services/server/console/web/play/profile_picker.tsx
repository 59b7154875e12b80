import { useState } from "preact/hooks";
import type { JsonObject } from "../lib/json";
import { useTask } from "../lib/load";
import { mayDiscard } from "../lib/unsaved";
import { Editor } from "../profiles/editor";
import { type Draft, loadProfile, useLibrary } from "../profiles/library";
import { Select } from "../ui/fields";
import { Dialog } from "../ui/layout";
import { Failure } from "../ui/states";

const STANDARD = "";
const EDITED = "edited";
const SAVED = "saved:";

export function ProfilePicker(props: {
  game: string;
  setup: JsonObject;
  /** A match now holds the profile, so leaving loses nothing. */
  used: boolean;
  /** Gets undefined while a chosen profile is on its way. */
  onChange: (profile: JsonObject | undefined) => void;
}) {
  const { game } = props;
  const library = useLibrary();
  const loading = useTask();
  const [choice, setChoice] = useState<{ key: string; draft?: Draft }>({ key: STANDARD });
  const [editing, setEditing] = useState(false);

  const choose = (key: string, draft?: Draft) => {
    setChoice({ key, draft });
    props.onChange(draft?.profile ?? {});
  };
  const pick = (key: string) => {
    if (choice.key === EDITED && !mayDiscard()) return setChoice({ ...choice });
    if (key === STANDARD) return choose(key);
    loading.run(async (signal) => {
      props.onChange(undefined);
      try {
        choose(key, await loadProfile(key.slice(SAVED.length), signal));
      } catch (error) {
        choose(choice.key, choice.draft);
        throw error;
      }
    });
  };
  const close = () => {
    setEditing(false);
    library.reload();
  };
  const use = (draft: Draft) => {
    choose(EDITED, draft);
    close();
  };

  const saved = (library.value ?? []).filter((profile) => profile.game === game);
  const options = saved.map(({ name }): [string, string] => [SAVED + name, name]);
  if (choice.key === EDITED)
    options.push([EDITED, `${choice.draft?.name ?? ""} (as edited)`.trim()]);
  return (
    <div class="stack tight" data-unsaved={(choice.key === EDITED && !props.used) || undefined}>
      <div class="row nowrap bottom">
        <Select
          label="Profile"
          class="grow"
          value={choice.key}
          options={[[STANDARD, "Standard"], ...options]}
          onChange={pick}
        />
        <button type="button" onClick={() => setEditing(true)}>
          Edit
        </button>
      </div>
      <Failure error={loading.error} />
      {editing && (
        <Dialog title="The new match's profile" shape="wide" onClose={close}>
          <Editor
            game={game}
            initial={choice.draft}
            setup={props.setup}
            use={{ label: "Use this profile", run: use }}
            onSaved={(draft) => choose(SAVED + draft.name, draft)}
            onCancel={close}
          />
        </Dialog>
      )}
    </div>
  );
}
